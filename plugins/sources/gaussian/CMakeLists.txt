leaklab_bundle_plugin(source gaussian SOURCES gaussian.cpp LIBRARIES Eigen3::Eigen)
leaklab_add_test(plugins/sources/gaussian NEEDS source-gaussian)
