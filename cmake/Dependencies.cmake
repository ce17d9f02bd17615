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

find_path(SODIUM_INCLUDE_DIR sodium.h REQUIRED)
find_library(SODIUM_LIBRARY sodium REQUIRED)
add_library(sodium::sodium UNKNOWN IMPORTED)
set_target_properties(sodium::sodium PROPERTIES
  IMPORTED_LOCATION ${SODIUM_LIBRARY}
  INTERFACE_INCLUDE_DIRECTORIES ${SODIUM_INCLUDE_DIR})

find_path(CLP_INCLUDE_DIR ClpSimplex.hpp PATH_SUFFIXES coin coin-or REQUIRED)
find_library(CLP_LIBRARY Clp REQUIRED)
find_library(COINUTILS_LIBRARY CoinUtils REQUIRED)
add_library(coin::clp INTERFACE IMPORTED)
target_include_directories(coin::clp INTERFACE ${CLP_INCLUDE_DIR})
target_link_libraries(coin::clp INTERFACE ${CLP_LIBRARY} ${COINUTILS_LIBRARY})

# Without these two the build leaves out .xlsx, or Parquet and Feather, and their errors say so.
find_path(MINIZIP_INCLUDE_DIR minizip/unzip.h)
find_library(MINIZIP_LIBRARY minizip)
if(MINIZIP_INCLUDE_DIR AND MINIZIP_LIBRARY)
  set(MINIZIP_FOUND ON)
  add_library(minizip::minizip UNKNOWN IMPORTED)
  set_target_properties(minizip::minizip PROPERTIES
    IMPORTED_LOCATION ${MINIZIP_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${MINIZIP_INCLUDE_DIR})
endif()
if(LEAKLAB_ARROW)
  find_package(Arrow CONFIG QUIET)
  if(Arrow_VERSION VERSION_GREATER_EQUAL 23)
    find_package(Parquet CONFIG QUIET)
  endif()
endif()

# Without this one it leaves out figures as files.
find_path(QUICKJS_INCLUDE_DIR quickjs/quickjs.h)
find_library(QUICKJS_LIBRARY quickjs PATH_SUFFIXES quickjs)
if(QUICKJS_INCLUDE_DIR AND QUICKJS_LIBRARY)
  set(QUICKJS_FOUND ON)
  add_library(quickjs::quickjs UNKNOWN IMPORTED)
  set_target_properties(quickjs::quickjs PROPERTIES
    IMPORTED_LOCATION ${QUICKJS_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${QUICKJS_INCLUDE_DIR})
endif()

if(LEAKLAB_TORCH)
  find_package(Torch CONFIG REQUIRED)
endif()
if(LEAKLAB_TESTS)
  find_package(GTest CONFIG REQUIRED)
endif()
