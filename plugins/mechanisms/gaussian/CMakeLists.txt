leaklab_bundle_plugin(mechanism gaussian SOURCES gaussian.cpp LIBRARIES leaklab_noise)
