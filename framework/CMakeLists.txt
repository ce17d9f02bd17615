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

if(LEAKLAB_TORCH)
  add_library(leaklab_autograd STATIC numerics/neural/torch/autograd_network.cpp)
  target_link_libraries(leaklab_autograd PRIVATE leaklab_numerics torch)
  leaklab_warn(leaklab_autograd)
endif()
