leaklab_add_library(stages
  SOURCES categories.cpp chain.cpp chain_columns.cpp chain_promises.cpp checks.cpp exact_secret.cpp
    fit.cpp judge.cpp rows.cpp search.cpp subject.cpp tuning.cpp
  PUBLIC leaklab_spec leaklab_store
  PRIVATE leaklab_tables fmt::fmt)
leaklab_add_test(framework/stages/stages LIBRARIES leaklab_stages
  NEEDS mechanism-gaussian mechanism-laplace mechanism-randomized_response)
