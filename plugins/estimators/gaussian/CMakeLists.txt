leaklab_bundle_plugin(estimator gaussian SOURCES gaussian.cpp LIBRARIES leaklab_linear)
leaklab_add_test(plugins/estimators/gaussian NEEDS estimator-gaussian estimator-cca)
