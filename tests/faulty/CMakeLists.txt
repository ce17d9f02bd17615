# Plugins that misbehave on request, and libraries that are no plugins.
leaklab_add_test_plugin(estimator moody SOURCES moody.cpp)
leaklab_add_test_plugin(source binning SOURCES binning.cpp)
leaklab_add_test_plugin(mechanism learner SOURCES learner.cpp)
leaklab_add_test_plugin(mechanism unruly SOURCES unruly.cpp)

# A plugin that links a library of its own, which it finds in the folder "linked" beside it.
add_library(linked-library SHARED linked_library.c)
set_target_properties(linked-library PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${LEAKLAB_TEST_PLUGIN_DIR}/linked)
leaklab_add_test_plugin(estimator linking SOURCES linking.cpp)
target_link_libraries(estimator-linking PRIVATE linked-library)
set_target_properties(estimator-linking PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/linked")

foreach(fault future foreign)
  add_library(${fault}-library MODULE unusable.c)
  target_link_libraries(${fault}-library PRIVATE leaklab::sdk)
  set_target_properties(${fault}-library PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unusable-libraries)
endforeach()
target_compile_definitions(future-library PRIVATE FROM_THE_FUTURE)
