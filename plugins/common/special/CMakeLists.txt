leaklab_add_library(special SOURCES chi_square_interval.cpp special.cpp PRIVATE Boost::headers)
leaklab_add_test(plugins/common/special LIBRARIES leaklab_special)
