leaklab_add_library(loader
  SOURCES catalog.cpp dependencies.cpp library.cpp loading.cpp memory.cpp nearest.cpp
    plugin_host.cpp schema.cpp
  PUBLIC leaklab_digest
  PRIVATE Boost::headers fmt::fmt ${CMAKE_DL_LIBS})
target_compile_definitions(leaklab_loader PRIVATE BOOST_DLL_USE_STD_FS)
leaklab_add_test(framework/loader/schema)
