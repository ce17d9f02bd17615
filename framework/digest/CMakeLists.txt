leaklab_add_library(digest SOURCES digest.cpp stamp.cpp PRIVATE sodium::sodium)
