leaklab_bundle_plugin(source benchmark SOURCES benchmark.cpp tasks.cpp LIBRARIES leaklab_special)
leaklab_compile_quickly(source-benchmark)
leaklab_add_test(plugins/sources/benchmark NEEDS source-benchmark)
