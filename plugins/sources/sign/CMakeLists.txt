leaklab_bundle_plugin(source sign SOURCES sign.cpp)
leaklab_add_test(plugins/sources/sign NEEDS source-sign)
