leaklab_bundle_plugin(source neighbours SOURCES neighbours.cpp)
leaklab_add_test(plugins/sources/neighbours NEEDS source-neighbours)
