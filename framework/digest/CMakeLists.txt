leaklab_add_library(digest SOURCES digest.cpp PRIVATE sodium::sodium)
