leaklab_add_test_plugin(mechanism broken SOURCES broken.cpp LIBRARIES leaklab_numerics)
# The auditor draws from it millions of times.
target_compile_options(mechanism-broken PRIVATE -O1)
