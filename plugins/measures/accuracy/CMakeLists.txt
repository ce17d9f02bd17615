leaklab_bundle_plugin(measure accuracy SOURCES accuracy.cpp)
leaklab_add_test(plugins/measures/accuracy NEEDS measure-accuracy)
