leaklab_bundle_plugin(estimator cca SOURCES cca.cpp LIBRARIES leaklab_linear)
