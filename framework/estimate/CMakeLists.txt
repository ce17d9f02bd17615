leaklab_add_library(estimate SOURCES estimate.cpp shuffle.cpp PUBLIC leaklab_stages)
