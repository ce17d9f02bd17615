cmake_minimum_required(VERSION 3.25)
project(leaklab VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/Sdk.cmake)

# A project that fetches this one wants the SDK, which needs no dependency.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

option(LEAKLAB_TORCH "Let the neural plugins train with LibTorch, and so on a GPU" ON)
option(LEAKLAB_ARROW "Read Parquet and Feather, and write Parquet, if Apache Arrow is found" ON)
option(LEAKLAB_PYTHON_PACKAGE "Build the Python package, which needs Python and nanobind" OFF)
option(LEAKLAB_TESTS "Build the tests" ON)
option(LEAKLAB_BUNDLE_LIBRARIES "Install the run-time libraries that are not the system's" ON)
option(LEAKLAB_RENAME_LIBRARIES "Give those names of their own, which needs patchelf" OFF)
option(LEAKLAB_UNITY "Compile each folder as one file" ON)
option(LEAKLAB_WERROR "Treat compiler warnings in the product as errors" OFF)

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(framework)
add_subdirectory(plugins)
if(LEAKLAB_PYTHON_PACKAGE)
  add_subdirectory(python)
endif()
include(cmake/Install.cmake)
if(LEAKLAB_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
