if(LEAKLAB_TORCH)
  leaklab_bundle_plugin(estimator infonce SOURCES infonce.cpp LIBRARIES leaklab_neural)
endif()
