# The layers, and the arrows between them. docs/architecture.md draws both.
leaklab_add_layer(numerics hot
  PUBLIC leaklab::sdk PRIVATE Boost::headers Eigen3::Eigen fmt::fmt hwy::hwy)
leaklab_add_layer(api cold PUBLIC leaklab::sdk fmt::fmt PRIVATE nlohmann_json::nlohmann_json)
leaklab_add_layer(core/base cold PUBLIC leaklab_api leaklab_numerics PRIVATE sodium::sodium)
leaklab_add_layer(core/plugins cold PUBLIC leaklab_base PRIVATE Boost::headers ${CMAKE_DL_LIBS})
leaklab_add_layer(core/io hot PUBLIC leaklab_base PRIVATE HDF5::HDF5 ICU::uc ZLIB::ZLIB)
leaklab_add_layer(core/engine cold PUBLIC leaklab_plugins leaklab_io
  PRIVATE Boost::headers Eigen3::Eigen tomlplusplus::tomlplusplus)
leaklab_add_layer(core/analysis cold PUBLIC leaklab_engine PRIVATE Boost::headers)
leaklab_add_layer(core/privacy cold PUBLIC leaklab_engine)
leaklab_add_layer(render cold PUBLIC leaklab_analysis)
include(render/report/Page.cmake)

target_compile_definitions(leaklab_api PUBLIC
  LEAKLAB_VERSION="${PROJECT_VERSION}" LEAKLAB_PLUGIN_FOLDER="${LEAKLAB_PLUGIN_FOLDER}")
target_compile_definitions(leaklab_plugins PRIVATE BOOST_DLL_USE_STD_FS)

leaklab_add_layer(cli cold PUBLIC leaklab_render leaklab_privacy PRIVATE Boost::program_options)
add_subdirectory(cli)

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
  add_dependencies(product autograd)
endif()
