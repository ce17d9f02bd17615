# The programs that benchmark parts run. Add another with add_dependencies(bench NAME).
add_custom_target(bench)

add_executable(time-estimator time_estimator.cpp)
target_link_libraries(time-estimator PRIVATE leaklab_support)
set_target_properties(time-estimator PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
leaklab_warn(time-estimator)
add_dependencies(bench time-estimator)

add_executable(time-reader time_reader.cpp)
target_link_libraries(time-reader PRIVATE leaklab_tables)
set_target_properties(time-reader PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
leaklab_warn(time-reader)
add_dependencies(bench time-reader)
