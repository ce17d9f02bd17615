leaklab_add_library(truth
  SOURCES discrete.cpp noise.cpp normal.cpp truth.cpp
  PRIVATE Boost::headers Eigen3::Eigen)
leaklab_add_test(framework/truth/truth LIBRARIES leaklab_truth leaklab_stages
  NEEDS source-discrete source-gaussian source-sign mechanism-gaussian mechanism-laplace
    mechanism-randomized_response mechanism-uniform)
