leaklab_add_library(neighbours
  SOURCES blocks.cpp index.cpp line.cpp mixed_space.cpp strip_scan.cpp strips.cpp
    tree.cpp tree_search.cpp
  PUBLIC leaklab_columns
  PRIVATE hwy::hwy)
leaklab_add_test(plugins/common/neighbours LIBRARIES leaklab_neighbours hwy::hwy)
