# leaklab_add_plugin(KIND NAME SOURCES file... [LIBRARIES target...])
#
# Adds the target KIND-NAME, which builds KIND-NAME.so: the file name by which the host finds a
# plugin without opening any other.
function(leaklab_add_plugin kind name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;LIBRARIES")
  if(NOT kind MATCHES "^(source|mechanism|estimator|measure)$")
    message(FATAL_ERROR "KIND is source, mechanism, estimator or measure, not \"${kind}\"")
  endif()
  add_library(${kind}-${name} MODULE ${arg_SOURCES})
  target_link_libraries(${kind}-${name} PRIVATE leaklab::sdk ${arg_LIBRARIES})
  target_link_options(${kind}-${name} PRIVATE LINKER:--no-undefined LINKER:--as-needed)
  set_target_properties(${kind}-${name} PROPERTIES
    PREFIX ""
    C_VISIBILITY_PRESET hidden
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
endfunction()
