# Runs at install time, with the variables that Install.cmake sets: writes the completion script,
# and copies the run-time libraries that are not the system's into the tree.
cmake_policy(VERSION 3.25)
if(POLICY CMP0207)
  cmake_policy(SET CMP0207 NEW)  # normalise library paths; unset, it warns about each
endif()
set(prefix "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")

get_filename_component(program_folder "${built_program}" DIRECTORY)
execute_process(COMMAND "${built_program}" completion OUTPUT_FILE "${program_folder}/../leaklab.bash"
  COMMAND_ERROR_IS_FATAL ANY)
file(INSTALL "${program_folder}/../leaklab.bash" RENAME leaklab
  DESTINATION "${CMAKE_INSTALL_PREFIX}/share/bash-completion/completions")

if(NOT bundle_libraries)
  return()
endif()

list(TRANSFORM plugins APPEND .so)
list(TRANSFORM plugins PREPEND "${built_plugin_folder}/" OUTPUT_VARIABLE built_plugins)
if(with_autograd)
  list(APPEND built_plugins "${built_plugin_folder}/../autograd.so")
  file(RPATH_SET FILE "${prefix}/lib/leaklab/autograd.so" NEW_RPATH "$ORIGIN/runtime")
endif()
file(GET_RUNTIME_DEPENDENCIES
  EXECUTABLES "${built_program}"
  MODULES ${built_plugins}
  RESOLVED_DEPENDENCIES_VAR libraries
  POST_EXCLUDE_REGEXES "^/(usr/)?lib(64)?/")

# MKL, under conda's LibTorch, opens the kernels for the processor at run time.
foreach(library ${libraries})
  if(library MATCHES "^(.*)/libmkl_core(\\.so.*)$")
    file(GLOB kernels "${CMAKE_MATCH_1}/libmkl_*${CMAKE_MATCH_2}")
    list(FILTER kernels INCLUDE REGEX "/libmkl_(vml_[^/]*|def|mc[0-9]*|avx[0-9]*)\\.so[^/]*$")
    list(APPEND libraries ${kernels})
  endif()
endforeach()

list(FILTER libraries EXCLUDE REGEX /libleaklab[^/]*$)
foreach(library ${libraries})
  file(INSTALL "${library}" DESTINATION "${CMAKE_INSTALL_PREFIX}/lib/leaklab/runtime"
    TYPE SHARED_LIBRARY FOLLOW_SYMLINK_CHAIN MESSAGE_NEVER)
endforeach()
list(LENGTH libraries count)
message(STATUS "Bundled ${count} run-time libraries")

# Forget where the build found them. Conda's compiler adds its own folder to every link.
file(RPATH_SET FILE "${prefix}/bin/leaklab" NEW_RPATH "$ORIGIN/../lib:$ORIGIN/../lib/leaklab/runtime")
file(RPATH_SET FILE "${prefix}/lib/libleaklab.so" NEW_RPATH "$ORIGIN/leaklab/runtime")
file(RPATH_SET FILE "${prefix}/lib/leaklab/worker" NEW_RPATH "$ORIGIN/..:$ORIGIN/runtime")
foreach(plugin ${plugins})
  file(RPATH_SET FILE "${prefix}/lib/leaklab/plugins/${plugin}" NEW_RPATH "$ORIGIN/../runtime")
endforeach()
