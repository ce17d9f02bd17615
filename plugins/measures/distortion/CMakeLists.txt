leaklab_bundle_plugin(measure distortion SOURCES distortion.cpp LIBRARIES leaklab_special leaklab_tally)
leaklab_add_test(plugins/measures/distortion NEEDS measure-distortion mechanism-laplace)
