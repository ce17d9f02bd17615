leaklab_bundle_plugin(mechanism uniform SOURCES uniform.cpp LIBRARIES leaklab_noise)
