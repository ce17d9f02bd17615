# find_package(leaklab) gives the target leaklab::sdk, the function leaklab_add_plugin(), and the
# path of the program in LEAKLAB_PROGRAM.
include(CMakeFindDependencyMacro)
find_dependency(Threads)

include(${CMAKE_CURRENT_LIST_DIR}/leaklabTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AddPlugin.cmake)
get_filename_component(LEAKLAB_PROGRAM ${CMAKE_CURRENT_LIST_DIR}/../../../bin/leaklab ABSOLUTE)
