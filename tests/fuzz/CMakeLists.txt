# The preset `fuzz` makes these programs. Other builds only check that they compile.
function(add_fuzzer name plugins)
  if(CMAKE_CXX_FLAGS MATCHES fuzzer)
    add_executable(fuzz-${name} ${name}_fuzzer.cpp)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz-${name} OBJECT ${name}_fuzzer.cpp)
    target_compile_options(fuzz-${name} PRIVATE -O0)
  endif()
  target_link_libraries(fuzz-${name} PRIVATE leaklab_support)
  target_compile_definitions(fuzz-${name} PRIVATE
    LEAKLAB_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures" LEAKLAB_PLUGINS="${plugins}")
endfunction()

foreach(name tables host fit_files)
  add_fuzzer(${name} ${PROJECT_SOURCE_DIR}/build/release/${LEAKLAB_PLUGIN_FOLDER})
endforeach()
add_fuzzer(fits ${PROJECT_BINARY_DIR}/${LEAKLAB_PLUGIN_FOLDER})

if(CMAKE_CXX_FLAGS MATCHES fuzzer)
  # The plugins find the sanitizers' functions in the program that loads them.
  set_target_properties(fuzz-fits PROPERTIES ENABLE_EXPORTS ON)
  foreach(name gaussian laplace uniform generalize merge_funnel optimal_funnel neural_funnel
      resample)
    target_link_options(mechanism-${name} PRIVATE LINKER:-z,undefs)
    add_dependencies(fuzz-fits mechanism-${name})
  endforeach()
endif()
