# Hosts and plugins compiled with today's abi.h, and with one in which every sized struct has grown,
# meet in every pairing. AddressSanitizer catches a side that reaches beyond what the other gave.
set(header ${PROJECT_SOURCE_DIR}/framework/sdk/leaklab/abi.h)
set(grown_header ${CMAKE_CURRENT_BINARY_DIR}/include/leaklab/abi.h)
# Made now, so that the linter finds it too.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header} Grow.cmake)
execute_process(COMMAND ${CMAKE_COMMAND} -DFROM=${header} -DTO=${grown_header}.new
  -P ${CMAKE_CURRENT_SOURCE_DIR}/Grow.cmake COMMAND_ERROR_IS_FATAL ANY)
file(COPY_FILE ${grown_header}.new ${grown_header} ONLY_IF_DIFFERENT)

function(abi_compile target age)
  target_compile_options(${target} PRIVATE -O0 -fsanitize=address)
  target_link_options(${target} PRIVATE -fsanitize=address)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${age})
  if(age STREQUAL grown)
    target_include_directories(${target} BEFORE PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
  endif()
endfunction()

function(abi_plugin file age source)
  add_library(abi-${age}-${file} MODULE ${source})
  set_target_properties(abi-${age}-${file} PROPERTIES PREFIX "" OUTPUT_NAME ${file})
  abi_compile(abi-${age}-${file} ${age})
  set(abi_plugins ${abi_plugins} abi-${age}-${file} PARENT_SCOPE)
endfunction()

foreach(kind source mechanism estimator measure)
  string(TOUPPER ${kind} constant)
  abi_plugin(${kind}-specimen v1 ../product/specimen.c)
  target_include_directories(abi-v1-${kind}-specimen PRIVATE ../product/v1)
  target_compile_definitions(abi-v1-${kind}-specimen PRIVATE KIND=LEAKLAB_KIND_${constant})
  target_link_libraries(abi-v1-${kind}-specimen PRIVATE m)
endforeach()
foreach(age today grown)
  abi_plugin(mechanism-everything ${age} everything.cpp)
  target_link_libraries(abi-${age}-mechanism-everything PRIVATE leaklab::sdk)
endforeach()

foreach(age today grown)
  add_executable(test-abi-${age} host.cpp)
  abi_compile(test-abi-${age} ${age})
  target_link_libraries(test-abi-${age} PRIVATE leaklab_plugins GTest::gtest_main)
  target_compile_definitions(test-abi-${age} PRIVATE FOLDER="${CMAKE_CURRENT_BINARY_DIR}"
    GROWN=$<STREQUAL:${age},grown>)
  add_dependencies(test-abi-${age} ${abi_plugins})
  add_test(NAME Abi.PluginsOfEveryAgeRun/${age}-host COMMAND test-abi-${age})
endforeach()

# The grown host has its own loader, in place of the library's.
get_target_property(loader leaklab_plugins SOURCES)
target_sources(test-abi-grown PRIVATE ${loader})
target_link_libraries(test-abi-grown PRIVATE $<TARGET_PROPERTY:leaklab_plugins,LINK_LIBRARIES>)
target_compile_definitions(test-abi-grown PRIVATE $<TARGET_PROPERTY:leaklab_plugins,COMPILE_DEFINITIONS>)
set_target_properties(test-abi-grown PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(host.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
