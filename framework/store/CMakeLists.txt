leaklab_add_library(store
  SOURCES encoding.cpp evidence_columns.cpp files.cpp hdf5.cpp journal.cpp leftovers.cpp locks.cpp
    merge.cpp replacement.cpp result_file.cpp results.cpp side_by_side.cpp store.cpp units.cpp
    version_one.cpp
  PUBLIC leaklab_evidence
  PRIVATE leaklab_digest fmt::fmt HDF5::HDF5)
leaklab_add_test(framework/store/store LIBRARIES leaklab_store)
