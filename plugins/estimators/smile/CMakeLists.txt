if(LEAKLAB_TORCH)
  leaklab_bundle_plugin(estimator smile SOURCES smile.cpp LIBRARIES leaklab_neural)
endif()
