leaklab_add_library(view
  SOURCES assurance.cpp baseline.cpp candidate.cpp comparison.cpp differences.cpp export.cpp
    formats.cpp frontier.cpp pooled.cpp selection.cpp summary.cpp table.cpp text.cpp
  PUBLIC leaklab_store
  PRIVATE Boost::headers fmt::fmt nlohmann_json::nlohmann_json)
leaklab_compile_quickly(leaklab_view)
