leaklab_add_library(stages
  SOURCES chain.cpp checks.cpp fit.cpp rows.cpp search.cpp
  PUBLIC leaklab_spec leaklab_store
  PRIVATE fmt::fmt)
