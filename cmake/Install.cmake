# The installed tree and its archive. docs/install.md has the layout.
include(CMakePackageConfigHelpers)
get_property(bundled_plugins GLOBAL PROPERTY LEAKLAB_BUNDLED_PLUGINS)

# Each file looks among the bundled libraries first, and then where the build found them.
set_target_properties(leaklab PROPERTIES INSTALL_RPATH "$ORIGIN/../lib;$ORIGIN/../lib/leaklab/runtime")
set_target_properties(leaklab_library PROPERTIES INSTALL_RPATH $ORIGIN/leaklab/runtime)
set_target_properties(leaklab_worker PROPERTIES INSTALL_RPATH "$ORIGIN/..;$ORIGIN/runtime")
set_target_properties(${bundled_plugins} PROPERTIES INSTALL_RPATH $ORIGIN/../runtime)
set_target_properties(leaklab leaklab_library leaklab_worker ${bundled_plugins} PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS leaklab DESTINATION bin COMPONENT program)
install(TARGETS leaklab_library EXPORT leaklabLibrary DESTINATION lib COMPONENT program)
install(TARGETS leaklab_worker DESTINATION lib/leaklab COMPONENT program)
install(TARGETS ${bundled_plugins} DESTINATION ${LEAKLAB_PLUGIN_FOLDER} COMPONENT program)
if(LEAKLAB_TORCH)
  set_target_properties(autograd PROPERTIES
    INSTALL_RPATH $ORIGIN/runtime BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS autograd DESTINATION lib/leaklab COMPONENT program)
endif()

# A build tree is a package too, so that a plugin can be built against a checkout.
set(package_folder lib/cmake/leaklab)
set(package ${PROJECT_BINARY_DIR}/${package_folder})
configure_file(cmake/leaklabConfig.cmake ${package}/leaklabConfig.cmake @ONLY)
configure_file(cmake/AddPlugin.cmake ${package}/AddPlugin.cmake COPYONLY)
write_basic_package_version_file(${package}/leaklabConfigVersion.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(TARGETS leaklab_sdk EXPORT leaklabTargets COMPONENT sdk)
foreach(part Targets Library)
  export(EXPORT leaklab${part} NAMESPACE leaklab:: FILE ${package}/leaklab${part}.cmake)
endforeach()
install(EXPORT leaklabTargets NAMESPACE leaklab:: DESTINATION ${package_folder} COMPONENT sdk)
install(EXPORT leaklabLibrary NAMESPACE leaklab:: DESTINATION ${package_folder} COMPONENT program)
install(FILES ${package}/leaklabConfig.cmake ${package}/leaklabConfigVersion.cmake
  cmake/AddPlugin.cmake DESTINATION ${package_folder} COMPONENT sdk)
install(DIRECTORY framework/sdk/leaklab framework/api/leaklab framework/render/leaklab
  DESTINATION include COMPONENT sdk)

install(DIRECTORY docs examples experiments DESTINATION share/leaklab COMPONENT program
  PATTERN build EXCLUDE PATTERN results EXCLUDE)
install(FILES LICENSE README.md DESTINATION share/leaklab COMPONENT program OPTIONAL)

install(CODE "
  set(built_program [[$<TARGET_FILE:leaklab>]])
  set(built_plugin_folder [[${PROJECT_BINARY_DIR}/${LEAKLAB_PLUGIN_FOLDER}]])
  set(plugins [[${bundled_plugins}]])
  set(with_autograd ${LEAKLAB_TORCH})
  set(bundle_libraries ${LEAKLAB_BUNDLE_LIBRARIES})
  set(CMAKE_OBJDUMP [[${CMAKE_OBJDUMP}]])
  include([[${CMAKE_CURRENT_LIST_DIR}/FinishInstall.cmake]])" COMPONENT program)

# Code is compiled in from the headers of these packages. Each is known by one of its files.
get_property(compiled_in GLOBAL PROPERTY PACKAGES_FOUND)
list(REMOVE_ITEM compiled_in GTest)
list(TRANSFORM compiled_in REPLACE ".+" "@\\0_CONFIG@")
string(CONFIGURE "${compiled_in};${CLP_LIBRARY};${COINUTILS_LIBRARY}" compiled_in)
install(CODE "
  set(compiled_in [[${compiled_in}]])
  set(scratch [[${PROJECT_BINARY_DIR}]])
  include([[${CMAKE_CURRENT_LIST_DIR}/Notices.cmake]])" COMPONENT program)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME leaklab-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
