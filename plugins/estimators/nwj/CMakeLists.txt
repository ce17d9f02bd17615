if(LEAKLAB_TORCH)
  leaklab_bundle_plugin(estimator nwj SOURCES nwj.cpp LIBRARIES leaklab_neural)
endif()
