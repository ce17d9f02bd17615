leaklab_add_library(runner
  SOURCES
    cell_runner.cpp grid.cpp processes.cpp progress.cpp provenance.cpp run.cpp
    watched_runner.cpp workers.cpp
  PUBLIC leaklab_stages
  PRIVATE leaklab_tables leaklab_truth fmt::fmt)
target_compile_definitions(leaklab_runner PRIVATE LEAKLAB_VERSION="${PROJECT_VERSION}")
