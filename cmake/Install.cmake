# The installed tree and its archive. docs/install.md has the layout.
include(CMakePackageConfigHelpers)
get_property(bundled_plugins GLOBAL PROPERTY LEAKLAB_BUNDLED_PLUGINS)

# Each file looks among the bundled libraries first, and then where the build found them.
function(leaklab_install target folder search)
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH ${search} BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${target} ${ARGN} DESTINATION ${folder} COMPONENT program)
  set(made "$<PATH:RELATIVE_PATH,$<TARGET_FILE:${target}>,${PROJECT_BINARY_DIR}>")
  set(binaries "${binaries};${made};${folder}/$<TARGET_FILE_NAME:${target}>;${search}" PARENT_SCOPE)
endfunction()

leaklab_install(leaklab bin $ORIGIN/../lib:$ORIGIN/../lib/leaklab/runtime)
leaklab_install(leaklab_library lib $ORIGIN/leaklab/runtime EXPORT leaklabLibrary)
leaklab_install(leaklab_worker lib/leaklab $ORIGIN/..:$ORIGIN/runtime)
if(LEAKLAB_TORCH)
  leaklab_install(autograd lib/leaklab $ORIGIN/runtime)
endif()
if(Parquet_FOUND)
  leaklab_install(arrow_module lib/leaklab $ORIGIN/runtime)
endif()
if(LEAKLAB_PYTHON_PACKAGE)
  file(RELATIVE_PATH up /prefix/${LEAKLAB_PACKAGE_FOLDER} /prefix/lib)
  string(REGEX REPLACE "/$" "" up ${up})
  leaklab_install(_native ${LEAKLAB_PACKAGE_FOLDER} $ORIGIN/${up}:$ORIGIN/${up}/leaklab/runtime)
endif()
foreach(plugin ${bundled_plugins})
  leaklab_install(${plugin} ${LEAKLAB_PLUGIN_FOLDER} $ORIGIN/../runtime)
endforeach()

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

# Code is compiled in from the headers of these packages. Each is known by one of its files.
get_property(compiled_in GLOBAL PROPERTY PACKAGES_FOUND)
list(REMOVE_ITEM compiled_in GTest)
list(TRANSFORM compiled_in REPLACE ".+" "@\\0_CONFIG@")
string(CONFIGURE "${compiled_in};${CLP_LIBRARY};${COINUTILS_LIBRARY}" compiled_in)
if(QUICKJS_FOUND)
  list(APPEND compiled_in ${QUICKJS_LIBRARY})
endif()
install(CODE "
  set(compiled_in [[${compiled_in}]])
  set(binaries ${binaries})
  if(NOT DEFINED LEAKLAB_RENAME_LIBRARIES)
    set(LEAKLAB_RENAME_LIBRARIES ${LEAKLAB_RENAME_LIBRARIES})
  endif()
  set(scratch [[${PROJECT_BINARY_DIR}]])
  set(bundle_libraries ${LEAKLAB_BUNDLE_LIBRARIES})
  set(CMAKE_OBJDUMP [[${CMAKE_OBJDUMP}]])
  include([[${CMAKE_CURRENT_LIST_DIR}/FinishInstall.cmake]])
  include([[${CMAKE_CURRENT_LIST_DIR}/Notices.cmake]])
  include([[${CMAKE_CURRENT_LIST_DIR}/RenameLibraries.cmake]])" COMPONENT program)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME leaklab-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
