leaklab_add_library(noise SOURCES additive.cpp channel.cpp)
leaklab_add_test(plugins/common/additive
  NEEDS mechanism-gaussian mechanism-laplace mechanism-uniform)
