leaklab_add_library(linear
  SOURCES canonical.cpp gaussian_fit.cpp
  PUBLIC leaklab_columns
  PRIVATE leaklab_special Eigen3::Eigen)
leaklab_add_test(plugins/common/linear LIBRARIES leaklab_linear)
