leaklab_add_library(exact SOURCES grid.cpp samplers.cpp)
leaklab_add_test(plugins/common/exact LIBRARIES leaklab_exact leaklab_special)
