leaklab_add_command(plugins
  SOURCES check.cpp plugins.cpp scaffold.cpp statements.cpp trial.cpp
  LIBRARIES leaklab_runner leaklab_view fmt::fmt)

# The program carries the templates of `plugins new`, as pairs of name and text.
file(GLOB templates CONFIGURE_DEPENDS templates/*.in)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${templates})
set(pairs "")
foreach(template ${templates})
  get_filename_component(file ${template} NAME)
  file(READ ${template} text)
  string(APPEND pairs "{\"${file}\", R\"template(${text})template\"},\n")
endforeach()
file(CONFIGURE OUTPUT templates.inc CONTENT "@pairs@" @ONLY)
target_include_directories(leaklab_command_plugins PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
