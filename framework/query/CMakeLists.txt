leaklab_add_library(query
  SOURCES condition.cpp counts.cpp moments.cpp quantiles.cpp tally.cpp
  PUBLIC leaklab_exact leaklab_tables
  PRIVATE fmt::fmt)
leaklab_add_test(framework/query LIBRARIES leaklab_query NEEDS measure-dp_audit)
