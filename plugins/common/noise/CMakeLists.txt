leaklab_add_library(noise
  SOURCES additive.cpp calibration.cpp channel.cpp grid_noise.cpp real_noise.cpp request.cpp
  PUBLIC leaklab_exact)
leaklab_add_test(plugins/common/additive
  NEEDS mechanism-gaussian mechanism-laplace mechanism-uniform)
leaklab_add_test(plugins/common/calibration
  NEEDS mechanism-gaussian mechanism-laplace mechanism-uniform mechanism-geometric
        mechanism-discrete_gaussian)
