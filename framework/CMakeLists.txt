# The layers, and the arrows between them. docs/architecture.md draws both.
leaklab_add_layer(numerics hot
  PUBLIC leaklab::sdk PRIVATE Boost::headers Eigen3::Eigen fmt::fmt hwy::hwy)
leaklab_add_layer(api cold PUBLIC leaklab::sdk fmt::fmt)
leaklab_add_layer(core/base cold PUBLIC leaklab_api leaklab_numerics PRIVATE sodium::sodium)
leaklab_add_layer(core/plugins cold PUBLIC leaklab_base PRIVATE Boost::headers ${CMAKE_DL_LIBS})
# HDF5's macros for large files change nothing on 64 bits, but would void the precompiled headers.
leaklab_add_layer(core/io hot PUBLIC leaklab_base PRIVATE $<LINK_ONLY:HDF5::HDF5> ICU::uc ZLIB::ZLIB
  Boost::headers nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_include_directories(leaklab_io SYSTEM PRIVATE ${HDF5_INCLUDE_DIRS})
if(MINIZIP_FOUND)
  target_link_libraries(leaklab_io PRIVATE minizip::minizip)
  set_source_files_properties(core/io/workbook/zip.cpp PROPERTIES COMPILE_DEFINITIONS LEAKLAB_MINIZIP)
endif()
leaklab_add_layer(core/engine cold PUBLIC leaklab_plugins leaklab_io cereal::cereal
  PRIVATE Boost::headers tomlplusplus::tomlplusplus)
leaklab_add_layer(core/analysis cold PUBLIC leaklab_engine PRIVATE Boost::headers)
leaklab_add_layer(core/privacy cold PUBLIC leaklab_engine)
leaklab_add_layer(core/session cold PUBLIC leaklab_analysis leaklab_privacy)
leaklab_add_layer(render cold PUBLIC leaklab_api PRIVATE nlohmann_json::nlohmann_json)
if(QUICKJS_FOUND)
  target_link_libraries(leaklab_render PRIVATE quickjs::quickjs)
  set_source_files_properties(render/figures/engine.cpp PROPERTIES COMPILE_DEFINITIONS LEAKLAB_QUICKJS)
endif()
include(core/analysis/conformance/Templates.cmake)
include(render/report/Page.cmake)

target_compile_definitions(leaklab_api PUBLIC
  LEAKLAB_VERSION="${PROJECT_VERSION}" LEAKLAB_PLUGIN_FOLDER="${LEAKLAB_PLUGIN_FOLDER}")
target_compile_definitions(leaklab_plugins PRIVATE BOOST_DLL_USE_STD_FS)

# libleaklab shows the public headers alone. Its build id tells which build computed a cell.
add_library(leaklab_library SHARED
  $<TARGET_OBJECTS:leaklab_api> $<TARGET_OBJECTS:leaklab_session> $<TARGET_OBJECTS:leaklab_render>)
target_link_libraries(leaklab_library PUBLIC leaklab::sdk
  PRIVATE leaklab_session $<TARGET_NAME_IF_EXISTS:quickjs::quickjs>)
target_link_options(leaklab_library PRIVATE LINKER:--build-id=sha1,--exclude-libs,ALL,--no-undefined)
target_include_directories(leaklab_library INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/api;${CMAKE_CURRENT_SOURCE_DIR}/render>")
set_target_properties(leaklab_library PROPERTIES OUTPUT_NAME leaklab EXPORT_NAME leaklab
  SOVERSION ${PROJECT_VERSION} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_executable(leaklab_worker core/session/worker_main.cpp)
target_link_libraries(leaklab_worker PRIVATE leaklab_library)
leaklab_warn(leaklab_worker)
set_target_properties(leaklab_worker PROPERTIES
  OUTPUT_NAME worker RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/leaklab)

file(GLOB sources CONFIGURE_DEPENDS cli/*/*.cpp)
add_executable(leaklab ${sources})
target_include_directories(leaklab PRIVATE cli)
target_link_libraries(leaklab PRIVATE leaklab_library leaklab_api Boost::program_options)
leaklab_compile(leaklab cold)
set_target_properties(leaklab PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(leaklab leaklab_worker)
add_dependencies(runner leaklab)

# LibTorch is linked by one module, which the neural plugins open when they need it. They hold a
# name of its source and its LibTorch, so that a change to either changes their own hashes too.
set(autograd_source numerics/neural/torch/autograd_network.cpp)
set(autograd_hash "")
foreach(file ${autograd_source} numerics/neural/autograd.hpp numerics/neural/network.hpp
    numerics/neural/panel.hpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  string(SHA256 autograd_hash "${autograd_hash}${text}")
endforeach()
file(CONFIGURE OUTPUT autograd/autograd_build.hpp CONTENT
  "#define LEAKLAB_AUTOGRAD_BUILD \"autograd of source ${autograd_hash} ${Torch_VERSION}\"\n")
set_source_files_properties(numerics/neural/autograd.cpp ${autograd_source}
  PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/autograd)
target_link_libraries(leaklab_numerics PRIVATE ${CMAKE_DL_LIBS})
if(LEAKLAB_TORCH)
  add_library(autograd MODULE ${autograd_source})
  target_include_directories(autograd PRIVATE numerics)
  target_link_libraries(autograd PRIVATE Boost::headers torch ${CMAKE_DL_LIBS})
  set_target_properties(autograd PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/leaklab)
  leaklab_warn(autograd)
  add_dependencies(runner autograd)
endif()

# Arrow too is linked by one module, which the library opens for a Parquet or Feather file: it needs
# dozens of libraries, and a program may have its own.
if(Parquet_FOUND)
  add_library(arrow_module MODULE core/io/containers/arrow/module.cpp)
  target_include_directories(arrow_module PRIVATE api core/io)
  target_compile_definitions(arrow_module PRIVATE LEAKLAB_VERSION="${PROJECT_VERSION}")
  target_compile_options(arrow_module PRIVATE ${optimise_cold})
  target_link_libraries(arrow_module PRIVATE leaklab::sdk Parquet::parquet_shared Arrow::arrow_shared)
  target_link_options(arrow_module PRIVATE LINKER:--no-undefined)
  set_target_properties(arrow_module PROPERTIES
    PREFIX "" OUTPUT_NAME arrow LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/leaklab)
  leaklab_warn(arrow_module)
  add_dependencies(runner arrow_module)
endif()
