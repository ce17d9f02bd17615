leaklab_add_library(estimate SOURCES estimate.cpp shuffle.cpp PUBLIC leaklab_stages)
leaklab_add_test(framework/estimate/estimate LIBRARIES leaklab_estimate NEEDS estimator-gaussian)
