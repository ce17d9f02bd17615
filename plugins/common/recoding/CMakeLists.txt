leaklab_add_library(recoding
  SOURCES alphabet.cpp outputs.cpp partition.cpp recoder.cpp state.cpp
  PUBLIC leaklab_tally
  PRIVATE fmt::fmt)
