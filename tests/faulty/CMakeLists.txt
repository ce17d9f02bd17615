# Plugins that misbehave on request, and libraries that are no plugins.
leaklab_add_test_plugin(estimator moody SOURCES moody.cpp)
leaklab_add_test_plugin(mechanism learner SOURCES learner.cpp)
leaklab_add_test_plugin(mechanism unruly SOURCES unruly.cpp)

foreach(fault future foreign)
  add_library(${fault}-library MODULE unusable.c)
  target_link_libraries(${fault}-library PRIVATE leaklab::sdk)
  set_target_properties(${fault}-library PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unusable-libraries)
endforeach()
target_compile_definitions(future-library PRIVATE FROM_THE_FUTURE)
