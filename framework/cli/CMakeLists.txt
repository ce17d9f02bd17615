leaklab_add_library(cli
  SOURCES command.cpp command_line.cpp supervised.cpp supervisor.cpp table_flags.cpp
  PUBLIC leaklab_loader
  PRIVATE leaklab_runner leaklab_store leaklab_tables Boost::program_options)

# Each folder under commands/ is one command; see leaklab_add_command().
file(GLOB lists CONFIGURE_DEPENDS ../commands/*/CMakeLists.txt)
foreach(list ${lists})
  get_filename_component(folder ${list} DIRECTORY)
  get_filename_component(name ${folder} NAME)
  add_subdirectory(${folder} commands/${name})
  list(APPEND command_libraries leaklab_command_${name})
  string(APPEND command_list "LEAKLAB_COMMAND(${name})\n")
endforeach()
file(CONFIGURE OUTPUT commands.inc CONTENT "${command_list}")

add_executable(leaklab main.cpp)
target_include_directories(leaklab PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(leaklab PRIVATE leaklab_cli ${command_libraries})
set_target_properties(leaklab PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_compile_definitions(leaklab_cli PUBLIC LEAKLAB_VERSION="${PROJECT_VERSION}"
  LEAKLAB_PLUGIN_FOLDER="${LEAKLAB_PLUGIN_FOLDER}")
leaklab_warn(leaklab)
add_dependencies(product leaklab)
leaklab_compile_quickly(leaklab_cli)
