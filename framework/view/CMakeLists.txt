leaklab_add_library(view
  SOURCES comparison.cpp export.cpp frontier.cpp summary.cpp table.cpp text.cpp
  PUBLIC leaklab_store
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
leaklab_compile_quickly(leaklab_view)
