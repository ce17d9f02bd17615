# How the project's own libraries, plugins and tests are built.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
add_link_options(LINKER:--as-needed)

# The build tree has the layout of an installed one, so the program finds its plugins alike in both.
set(LEAKLAB_PLUGIN_FOLDER lib/leaklab/plugins)
set(LEAKLAB_TEST_PLUGIN_DIR ${PROJECT_BINARY_DIR}/test-plugins)

# The program and every bundled plugin.
add_custom_target(product)

# The sanitize preset compiles each target as one file, which halves its build and the linter's
# work. Highway's kernels include themselves once for each instruction set, so they stay apart.
function(leaklab_keep_kernels_apart target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources EXCLUDE REGEX ^${PROJECT_BINARY_DIR})
  foreach(source ${sources})
    file(STRINGS ${source} kernel REGEX "foreach_target.h")
    if(kernel)
      set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
endfunction()

function(leaklab_warn target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
    $<$<BOOL:${LEAKLAB_WERROR}>:-Werror>)
endfunction()

# For code that no one waits on, but for its compiler.
function(leaklab_compile_quickly target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()

# Adds each folder under `parent` that has a CMakeLists.txt, so that a new one needs no entry here.
function(leaklab_add_folders parent)
  file(GLOB lists CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${parent}/*/CMakeLists.txt)
  foreach(list ${lists})
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# leaklab_add_library(NAME SOURCES file... [PUBLIC target...] [PRIVATE target...])
# The static library leaklab_NAME. Its headers are included as "folder/header.hpp".
function(leaklab_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(leaklab_${name} STATIC ${arg_SOURCES})
  get_filename_component(parent ${CMAKE_CURRENT_SOURCE_DIR} DIRECTORY)
  target_include_directories(leaklab_${name} PUBLIC ${parent})
  target_link_libraries(leaklab_${name} PUBLIC leaklab::sdk ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  leaklab_warn(leaklab_${name})
  leaklab_keep_kernels_apart(leaklab_${name})
endfunction()

# leaklab_add_plugin(), for a plugin that is part of the product.
function(leaklab_bundle_plugin kind name)
  leaklab_add_plugin(${kind} ${name} ${ARGN})
  leaklab_warn(${kind}-${name})
  leaklab_keep_kernels_apart(${kind}-${name})
  set_target_properties(${kind}-${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${LEAKLAB_PLUGIN_FOLDER})
  add_dependencies(product ${kind}-${name})
  set_property(GLOBAL APPEND PROPERTY LEAKLAB_BUNDLED_PLUGINS ${kind}-${name})
endfunction()

# leaklab_add_plugin(), for a plugin that only tests load.
function(leaklab_add_test_plugin kind name)
  leaklab_add_plugin(${kind} ${name} ${ARGN})
  target_compile_options(${kind}-${name} PRIVATE -O0)
  set_target_properties(${kind}-${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${LEAKLAB_TEST_PLUGIN_DIR})
endfunction()

# leaklab_add_test(PATH [LIBRARIES target...] [NEEDS target...])
# Builds tests/PATH_test.cpp as the target test-PATH, with dashes for slashes. NEEDS names the
# plugins and programs that it loads or runs.
function(leaklab_add_test path)
  if(NOT LEAKLAB_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LIBRARIES;NEEDS")
  string(REPLACE "/" "-" target test-${path})
  add_executable(${target} ${PROJECT_SOURCE_DIR}/tests/${path}_test.cpp)
  target_link_libraries(${target} PRIVATE leaklab_support GTest::gtest_main ${arg_LIBRARIES})
  # Optimising a test costs more time than it saves.
  target_compile_options(${target} PRIVATE -Og -Wall -Wextra)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  if(arg_NEEDS)
    add_dependencies(${target} ${arg_NEEDS})
  endif()
  # CI runs the tests of the program a second time, on a build with sanitizers.
  set(label parts)
  if(product IN_LIST arg_NEEDS OR leaklab IN_LIST arg_NEEDS)
    set(label program)
  endif()
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    PROPERTIES LABELS ${label})
endfunction()

# leaklab_add_command(NAME SOURCES file... [LIBRARIES target...]), in framework/commands/NAME.
# One of the sources defines leaklab::cli::make_NAME_command().
function(leaklab_add_command name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  leaklab_add_library(command_${name} SOURCES ${arg_SOURCES} PRIVATE leaklab_cli ${arg_LIBRARIES})
  leaklab_compile_quickly(leaklab_command_${name})
endfunction()
