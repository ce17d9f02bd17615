# The preset `fuzz` makes these programs. Other builds only check that they compile.
function(add_fuzzer name)
  if(CMAKE_CXX_FLAGS MATCHES fuzzer)
    add_executable(fuzz-${name} ${name}_fuzzer.cpp)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz-${name} OBJECT ${name}_fuzzer.cpp)
    target_compile_options(fuzz-${name} PRIVATE -O0)
  endif()
  target_link_libraries(fuzz-${name} PRIVATE ${ARGN})
endfunction()

add_fuzzer(tables leaklab_tables)
add_fuzzer(host leaklab_ledger leaklab_recoding leaklab_spec leaklab_store)
target_compile_definitions(fuzz-host PRIVATE
  LEAKLAB_PLUGINS="${PROJECT_SOURCE_DIR}/build/release/${LEAKLAB_PLUGIN_FOLDER}")
