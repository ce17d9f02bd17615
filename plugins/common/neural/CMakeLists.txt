if(NOT LEAKLAB_TORCH)
  return()
endif()

# Apart, so that LibTorch's flags and headers reach one file.
leaklab_add_library(autograd SOURCES autograd_network.cpp PRIVATE torch)
leaklab_add_library(neural
  SOURCES critic.cpp encoding.cpp estimator.cpp fused_network.cpp kernels.cpp scoring.cpp
          trainer.cpp weights.cpp
  PUBLIC leaklab_columns
  PRIVATE leaklab_autograd hwy::hwy)

leaklab_add_test(plugins/common/neural LIBRARIES leaklab_neural hwy::hwy)
leaklab_add_test(plugins/estimators/variational
  NEEDS estimator-mine estimator-infonce estimator-nwj estimator-smile source-gaussian source-table)
