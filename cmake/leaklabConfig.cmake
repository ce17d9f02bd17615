# find_package(leaklab) gives the targets leaklab::leaklab for programs and leaklab::sdk for plugins,
# the function leaklab_add_plugin(), and the path of the program in LEAKLAB_PROGRAM.
include(CMakeFindDependencyMacro)
find_dependency(Threads)

include(${CMAKE_CURRENT_LIST_DIR}/leaklabTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/leaklabLibrary.cmake OPTIONAL)
include(${CMAKE_CURRENT_LIST_DIR}/AddPlugin.cmake)
get_filename_component(LEAKLAB_PROGRAM ${CMAKE_CURRENT_LIST_DIR}/../../../bin/leaklab ABSOLUTE)

# A process has one C++ run-time library, which must be the newer of the program's and leaklab's.
get_filename_component(leaklab_runtime ${CMAKE_CURRENT_LIST_DIR}/../../leaklab/runtime ABSOLUTE)
if(TARGET leaklab::leaklab AND EXISTS ${leaklab_runtime}/libstdc++.so.6 AND NOT
   (CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER @CMAKE_CXX_COMPILER_VERSION@))
  set_property(TARGET leaklab::leaklab APPEND PROPERTY
    INTERFACE_LINK_LIBRARIES ${leaklab_runtime}/libstdc++.so.6)
endif()
