# The header-only SDK, as the target leaklab::sdk.
find_package(Threads REQUIRED)

add_library(leaklab_sdk INTERFACE)
add_library(leaklab::sdk ALIAS leaklab_sdk)
target_include_directories(leaklab_sdk INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/framework/sdk>
  $<INSTALL_INTERFACE:include>)
set_target_properties(leaklab_sdk PROPERTIES EXPORT_NAME sdk)
target_compile_features(leaklab_sdk INTERFACE cxx_std_20)
target_link_libraries(leaklab_sdk INTERFACE Threads::Threads)

include(${CMAKE_CURRENT_LIST_DIR}/AddPlugin.cmake)
