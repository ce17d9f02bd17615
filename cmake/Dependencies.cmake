# Every library that the product and its tests need. environment.yml and ./lab name their packages.
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
find_package(cereal CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
find_package(fmt 9 CONFIG REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(hwy CONFIG REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

# For a library with no CMake package: makes the target name::name and sets NAME_FOUND.
function(leaklab_import name header)
  string(TOUPPER ${name} prefix)
  find_path(${prefix}_INCLUDE_DIR ${header} ${ARGN})
  find_library(${prefix}_LIBRARY ${name} PATH_SUFFIXES ${name} ${ARGN})
  if(${prefix}_INCLUDE_DIR AND ${prefix}_LIBRARY)
    set(${prefix}_FOUND ON PARENT_SCOPE)
    add_library(${name}::${name} UNKNOWN IMPORTED)
    set_target_properties(${name}::${name} PROPERTIES
      IMPORTED_LOCATION ${${prefix}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${${prefix}_INCLUDE_DIR})
  endif()
endfunction()

leaklab_import(sodium sodium.h REQUIRED)

find_path(CLP_INCLUDE_DIR ClpSimplex.hpp PATH_SUFFIXES coin coin-or REQUIRED)
find_library(CLP_LIBRARY Clp REQUIRED)
find_library(COINUTILS_LIBRARY CoinUtils REQUIRED)
add_library(coin::clp INTERFACE IMPORTED)
target_include_directories(coin::clp INTERFACE ${CLP_INCLUDE_DIR})
target_link_libraries(coin::clp INTERFACE ${CLP_LIBRARY} ${COINUTILS_LIBRARY})

# Without these two the build leaves out .xlsx, or Parquet and Feather, and their errors say so.
leaklab_import(minizip minizip/unzip.h)
if(LEAKLAB_ARROW)
  find_package(Arrow CONFIG QUIET)
  if(Arrow_VERSION VERSION_GREATER_EQUAL 23)
    find_package(Parquet CONFIG QUIET)
  endif()
endif()

# Without this one it leaves out figures as files.
leaklab_import(quickjs quickjs/quickjs.h)

if(LEAKLAB_TORCH)
  find_package(Torch CONFIG REQUIRED)
endif()
if(LEAKLAB_TESTS)
  find_package(GTest CONFIG REQUIRED)
endif()
