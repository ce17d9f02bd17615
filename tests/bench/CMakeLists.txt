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

add_executable(time-mechanism time_mechanism.cpp)
target_link_libraries(time-mechanism PRIVATE leaklab_support leaklab_digest)
set_target_properties(time-mechanism PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
leaklab_warn(time-mechanism)
add_dependencies(bench time-mechanism mechanism-broken)
