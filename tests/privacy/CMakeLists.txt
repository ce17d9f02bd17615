# Tests of whole commands under a claim of differential privacy.
leaklab_add_library(table_files SOURCES table_files.cpp
  PUBLIC leaklab_support
  PRIVATE HDF5::HDF5 ZLIB::ZLIB)
target_compile_options(leaklab_table_files PRIVATE -Og)

leaklab_add_test(privacy/neighbours LIBRARIES leaklab_table_files NEEDS product)
leaklab_add_test(privacy/claimed_release NEEDS product)
