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

get_property(mechanisms GLOBAL PROPERTY LEAKLAB_BUNDLED_PLUGINS)
list(FILTER mechanisms INCLUDE REGEX ^mechanism-)
leaklab_add_library(fit_trial SOURCES fit_trial.cpp)
leaklab_compile_quickly(leaklab_fit_trial)
leaklab_add_library(fit_file_trial SOURCES fit_file_trial.cpp PUBLIC leaklab_release)
leaklab_compile_quickly(leaklab_fit_file_trial)
leaklab_add_test(fuzz/fits LIBRARIES leaklab_fit_file_trial leaklab_fit_trial
  NEEDS ${mechanisms} source-table estimator-bracket measure-anonymity measure-distortion)

add_fuzzer(fit_files leaklab_fit_file_trial leaklab_tables)
target_compile_definitions(fuzz-fit_files PRIVATE
  LEAKLAB_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures"
  LEAKLAB_PLUGINS="${PROJECT_SOURCE_DIR}/build/release/${LEAKLAB_PLUGIN_FOLDER}")

add_fuzzer(fits leaklab_fit_trial leaklab_loader)
target_compile_definitions(fuzz-fits PRIVATE
  LEAKLAB_PLUGINS="${PROJECT_BINARY_DIR}/${LEAKLAB_PLUGIN_FOLDER}")
if(CMAKE_CXX_FLAGS MATCHES fuzzer)
  # The plugins find the sanitizers' functions in the program that loads them.
  set_target_properties(fuzz-fits PROPERTIES ENABLE_EXPORTS ON)
  foreach(name gaussian laplace uniform generalize merge_funnel optimal_funnel neural_funnel)
    target_link_options(mechanism-${name} PRIVATE LINKER:-z,undefs)
    add_dependencies(fuzz-fits mechanism-${name})
  endforeach()
endif()
