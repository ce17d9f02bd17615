# The package leaklab: the module _native, and the Python around it. The build tree has it in
# python/, with links to the sources.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
  OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 2.9 CONFIG REQUIRED)
set(nanobind_CONFIG ${nanobind_CONFIG} PARENT_SCOPE)
set(LEAKLAB_PACKAGE_FOLDER
  lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages/leaklab
  CACHE STRING "Where the Python package is installed, from the prefix")

set(package ${CMAKE_CURRENT_BINARY_DIR}/leaklab)
file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
nanobind_add_module(_native STABLE_ABI NB_DOMAIN leaklab NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
target_link_libraries(_native PRIVATE leaklab_library leaklab_api)
target_link_options(_native PRIVATE LINKER:-rpath,${PROJECT_BINARY_DIR}/lib)
target_compile_options(_native PRIVATE ${optimise_cold})
leaklab_warn(_native)
set_target_properties(_native PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${package} UNITY_BUILD ${LEAKLAB_UNITY} UNITY_BUILD_MODE GROUP)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP binding)

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/leaklab
  leaklab/*.py leaklab/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(module ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/leaklab/${module} ${package}/${module} SYMBOLIC)
  install(FILES leaklab/${module} DESTINATION ${LEAKLAB_PACKAGE_FOLDER} COMPONENT program)
endforeach()
nanobind_add_stub(python_package MODULE leaklab._native OUTPUT ${package}/_native.pyi
  PYTHON_PATH ${CMAKE_CURRENT_BINARY_DIR} DEPENDS _native)
install(FILES ${package}/_native.pyi DESTINATION ${LEAKLAB_PACKAGE_FOLDER} COMPONENT program)
add_dependencies(runner python_package)

# Beside the program, as in a conda environment, is a Python that has the package.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/bin/python3 @ONLY CONTENT [[#!/bin/sh
PYTHONPATH='@CMAKE_CURRENT_BINARY_DIR@'${PYTHONPATH:+:$PYTHONPATH} exec '@Python_EXECUTABLE@' "$@"
]])
file(CHMOD ${PROJECT_BINARY_DIR}/bin/python3 PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
  GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
