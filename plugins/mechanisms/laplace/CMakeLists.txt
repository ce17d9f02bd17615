leaklab_bundle_plugin(mechanism laplace SOURCES laplace.cpp LIBRARIES leaklab_noise)
