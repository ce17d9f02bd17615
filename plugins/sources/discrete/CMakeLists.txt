leaklab_bundle_plugin(source discrete SOURCES discrete.cpp LIBRARIES leaklab_tally)
leaklab_add_test(plugins/sources/discrete NEEDS source-discrete)
