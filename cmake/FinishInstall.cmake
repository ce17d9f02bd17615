# Runs at install time, with the variables that Install.cmake sets: writes the completion script,
# and copies the run-time libraries that are not the system's into the tree.
cmake_policy(VERSION 3.25)
if(POLICY CMP0207)
  cmake_policy(SET CMP0207 NEW)  # normalise library paths; unset, it warns about each
endif()

execute_process(COMMAND "${scratch}/bin/leaklab" completion OUTPUT_FILE "${scratch}/leaklab.bash"
  COMMAND_ERROR_IS_FATAL ANY)
file(INSTALL "${scratch}/leaklab.bash" RENAME leaklab
  DESTINATION "${CMAKE_INSTALL_PREFIX}/share/bash-completion/completions")

if(NOT bundle_libraries)
  return()
endif()

# Forget where the build found them. Conda's compiler adds its own folder to every link.
while(binaries)
  list(POP_FRONT binaries made file search)
  file(RPATH_SET FILE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${file}" NEW_RPATH "${search}")
  list(APPEND built "${scratch}/${made}")
  list(APPEND installed "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${file}")
endwhile()
file(GET_RUNTIME_DEPENDENCIES
  MODULES ${built}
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
