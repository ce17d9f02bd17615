leaklab_add_library(truth
  SOURCES discrete.cpp noise.cpp normal.cpp truth.cpp
  PRIVATE Boost::headers Eigen3::Eigen)
