if(LEAKLAB_TORCH)
  leaklab_bundle_plugin(estimator mine SOURCES mine.cpp LIBRARIES leaklab_neural)
endif()
