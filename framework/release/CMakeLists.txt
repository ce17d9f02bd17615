leaklab_add_library(release
  SOURCES csv.cpp declared_columns.cpp phrases.cpp private_release.cpp release.cpp saved_fit.cpp
    statement.cpp table_sketch.cpp utility.cpp verification.cpp
  PUBLIC leaklab_stages
  PRIVATE leaklab_evidence leaklab_tables leaklab_view fmt::fmt)
leaklab_compile_quickly(leaklab_release)
leaklab_add_test(framework/release/table_sketch LIBRARIES leaklab_release)
