leaklab_add_library(release
  SOURCES csv.cpp declared_columns.cpp private_release.cpp release.cpp saved_fit.cpp statement.cpp
  PUBLIC leaklab_stages
  PRIVATE leaklab_evidence leaklab_tables leaklab_view fmt::fmt)
leaklab_compile_quickly(leaklab_release)
