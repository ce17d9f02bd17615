if(LEAKLAB_TORCH)
  leaklab_bundle_plugin(mechanism neural_funnel
    SOURCES audit.cpp choice.cpp decoder.cpp encoder.cpp fit.cpp game.cpp neural_funnel.cpp
            state.cpp
    LIBRARIES leaklab_neural)
  leaklab_add_test(plugins/mechanisms/neural_funnel NEEDS mechanism-neural_funnel source-gaussian)
endif()
