leaklab_add_library(support
  SOURCES lab.cpp statistics.cpp workspace.cpp
  PUBLIC leaklab_loader GTest::gtest
  PRIVATE leaklab_tables)
target_compile_options(leaklab_support PRIVATE -Og)
target_compile_definitions(leaklab_support PRIVATE
  LEAKLAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  LEAKLAB_BINARY_DIR="${PROJECT_BINARY_DIR}")
