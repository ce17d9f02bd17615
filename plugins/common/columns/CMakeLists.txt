leaklab_add_library(columns
  SOURCES duplicates.cpp groups.cpp inputs.cpp order.cpp transform.cpp well_formed.cpp
  PRIVATE leaklab_special)
leaklab_add_test(plugins/common/columns LIBRARIES leaklab_columns)
