# The programs that benchmark parts run.
add_custom_target(bench DEPENDS mechanism-broken)
foreach(name estimator mechanism reader)
  add_executable(time-${name} time_${name}.cpp)
  target_link_libraries(time-${name} PRIVATE leaklab_support)
  set_target_properties(time-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
  leaklab_warn(time-${name})
  add_dependencies(bench time-${name})
endforeach()
