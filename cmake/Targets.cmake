# How the project's own libraries and plugins are built.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options(-fPIC)  # for programs too, so that they can share precompiled headers
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
add_link_options(LINKER:--as-needed)

# The build tree has the layout of an installed one, so the library finds its parts alike in both.
set(LEAKLAB_PLUGIN_FOLDER lib/leaklab/plugins)

# All that `run` may need beside the plugins that a spec names; and that with every bundled plugin.
add_custom_target(runner)
add_custom_target(product)
add_dependencies(product runner)

# g++ 12 sees overflows that are not there, in std::string and in Boost.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-array-bounds -Wno-restrict -Wno-stringop-overflow)
endif()

function(leaklab_warn target)
  # A file that is joined with others counts as a header, where file-local members draw a warning.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
    $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>
    "$<$<BOOL:${LEAKLAB_WERROR}>:-Werror;-Wno-error=invalid-pch>")
endfunction()

# Headers are most of a compiler's work, so the common ones are compiled once for each level of
# optimisation: `hot` for numerics and readers, and `cold` for code that waits on those.
set(optimise_cold $<$<CONFIG:Release>:-O1>)
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
foreach(level hot cold)
  add_library(headers-${level} OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(headers-${level} PRIVATE leaklab::sdk fmt::fmt)
  target_compile_options(headers-${level} PRIVATE ${optimise_${level}})
  leaklab_warn(headers-${level})
  target_precompile_headers(headers-${level} PRIVATE <leaklab/plugin.hpp> <fmt/format.h> <chrono>
    <filesystem> <functional> <set> <sstream> <unordered_map>)
endforeach()

# For the same reason each folder is compiled as one file. Highway's kernels include themselves
# once for each instruction set, and stay apart.
function(leaklab_compile target level)
  leaklab_warn(${target})
  target_compile_options(${target} PRIVATE ${optimise_${level}})
  target_precompile_headers(${target} REUSE_FROM headers-${level})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${LEAKLAB_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    file(STRINGS ${source} kernel REGEX "foreach_target.h")
    if(NOT kernel AND source MATCHES "([^/]+)/[^/]+$")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${CMAKE_MATCH_1})
    endif()
  endforeach()
endfunction()

# leaklab_add_layer(PATH hot|cold [PUBLIC target...] [PRIVATE target...])
# The static library leaklab_NAME, of the folders in the layer that PATH ends in. Its headers are
# included as "folder/header.hpp", and only by the targets that link it.
function(leaklab_add_layer path level)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "PUBLIC;PRIVATE")
  get_filename_component(name ${path} NAME)
  file(GLOB sources CONFIGURE_DEPENDS ${path}/*/*.cpp)
  add_library(leaklab_${name} STATIC ${sources})
  target_include_directories(leaklab_${name} PUBLIC ${path})
  target_link_libraries(leaklab_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  leaklab_compile(leaklab_${name} ${level})
endfunction()
