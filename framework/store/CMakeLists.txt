leaklab_add_library(store
  SOURCES encoding.cpp files.cpp hdf5.cpp journal.cpp merge.cpp result_file.cpp results.cpp store.cpp
  PRIVATE leaklab_digest HDF5::HDF5)
leaklab_add_test(framework/store/store LIBRARIES leaklab_store)
