include(GoogleTest)
find_program(H5DUMP h5dump REQUIRED)
set(LEAKLAB_TEST_PLUGIN_DIR ${PROJECT_BINARY_DIR}/test-plugins)

# leaklab_add_plugin(), for a plugin that only tests load.
function(leaklab_add_test_plugin kind name)
  leaklab_add_plugin(${kind} ${name} ${ARGN})
  target_compile_options(${kind}-${name} PRIVATE -O0)
  set_target_properties(${kind}-${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${LEAKLAB_TEST_PLUGIN_DIR})
endfunction()

# What tests share. Through it they see every layer. Optimising a test costs more than it saves.
file(GLOB shared CONFIGURE_DEPENDS support/*.cpp)
add_library(leaklab_support STATIC ${shared} end_to_end/examples.cpp privacy/table_files.cpp
  fuzz/fit_file_trial.cpp fuzz/fit_trial.cpp)
target_include_directories(leaklab_support PUBLIC .)
target_link_libraries(leaklab_support PUBLIC leaklab_session leaklab_render GTest::gtest HDF5::HDF5
  ICU::uc ZLIB::ZLIB hwy::hwy)
target_compile_options(leaklab_support PRIVATE -Og -Wall -Wextra)
target_compile_definitions(leaklab_support PRIVATE LEAKLAB_H5DUMP="${H5DUMP}"
  LEAKLAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}" LEAKLAB_BINARY_DIR="${PROJECT_BINARY_DIR}")

add_library(headers-tests OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(headers-tests PRIVATE leaklab_support)
target_compile_options(headers-tests PRIVATE -Og)
target_precompile_headers(headers-tests PRIVATE <gtest/gtest.h> <leaklab/plugin.hpp> <fmt/format.h>
  <filesystem> <fstream>)

# Each PATH_test.cpp is the target test-PATH, with dashes for slashes. It does not depend on the
# plugins and programs that it loads or runs: build `product`, or those, beside it.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
if(NOT LEAKLAB_TORCH)
  list(FILTER files EXCLUDE REGEX "libtorch_threads")
endif()
foreach(file ${files})
  string(REPLACE "_test.cpp" "" target test-${file})
  string(REPLACE "/" "-" target ${target})
  add_executable(${target} ${file})
  if(file MATCHES ^library/)  # these meet it as programs do
    target_link_libraries(${target} PRIVATE leaklab_library)
  endif()
  target_link_libraries(${target} PRIVATE leaklab_support GTest::gtest_main)
  target_compile_options(${target} PRIVATE -Og -Wall -Wextra)
  target_precompile_headers(${target} REUSE_FROM headers-tests)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  # CI runs the tests of the program a second time, on a build with sanitizers.
  set(label parts)
  if(file MATCHES "^(end_to_end|privacy|reliability)/|(_command|_experiments|ledger|compare)_test")
    set(label program)
  endif()
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    PROPERTIES LABELS ${label})
endforeach()

# These reach into a plugin, to test its kernels.
function(test_inside test plugin)
  target_link_libraries(test-plugins-${test} PRIVATE $<TARGET_OBJECTS:${plugin}>)
  add_dependencies(test-plugins-${test} ${plugin})
  target_include_directories(test-plugins-${test} PRIVATE ${PROJECT_SOURCE_DIR}/plugins/estimators
    ${PROJECT_SOURCE_DIR}/plugins/mechanisms)
endfunction()
test_inside(estimators-critic_network estimator-critic)
test_inside(estimators-flow estimator-flow)
test_inside(estimators-bracket estimator-bracket)
test_inside(mechanisms-resample mechanism-resample)
test_inside(mechanisms-linear_program mechanism-optimal_funnel)
target_link_libraries(test-plugins-mechanisms-linear_program PRIVATE coin::clp)
if(LEAKLAB_TORCH)
  target_link_libraries(test-plugins-common-libtorch_threads PRIVATE torch)
  # A test that links the networks itself looks for the module above its own folder, like a plugin.
  file(CREATE_LINK lib/leaklab/autograd.so ${PROJECT_BINARY_DIR}/autograd.so SYMBOLIC)
endif()

foreach(folder abi bench broken faulty fuzz product python)
  add_subdirectory(${folder})
endforeach()
