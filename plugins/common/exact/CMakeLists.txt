leaklab_add_library(exact SOURCES grid.cpp samplers.cpp threshold.cpp PRIVATE Boost::headers)
# It runs once a sampler, and is slow to optimise.
set_source_files_properties(threshold.cpp PROPERTIES COMPILE_OPTIONS -O1)
leaklab_add_test(plugins/common/exact LIBRARIES leaklab_exact leaklab_special)
