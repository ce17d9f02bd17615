leaklab_add_library(stages
  SOURCES chain.cpp checks.cpp fit.cpp rows.cpp search.cpp
  PUBLIC leaklab_spec leaklab_store
  PRIVATE fmt::fmt)
leaklab_add_test(framework/stages/stages LIBRARIES leaklab_stages
  NEEDS mechanism-gaussian mechanism-laplace mechanism-randomized_response)
