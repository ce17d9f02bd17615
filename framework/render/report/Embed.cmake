# Writes FOLDER/page.cpp, which defines what page.hpp declares. The plotting libraries come from
# `npm pack` and stay in FOLDER. Without them the build goes on, and `report` says what to do.
cmake_minimum_required(VERSION 3.25)

set(packages
  vega 6.4.0 3521fb6ff68a94a40323954f0ba4484ba4014b157bfd37f89a3b063082320c42
  vega-lite 6.4.3 24260f85e6f5bfe1069505f7c5c2b9863181ac413ef1030746f0a80c93991ce5
  vega-embed 7.5.0 b382d1d1388f0d0dab13a0a69ae49616a79fe6e7efe282c82ec862837fe595a9)

# Sets `problem` unless the archive is in FOLDER afterwards, with the pinned hash.
function(fetch name version hash)
  set(archive ${FOLDER}/${name}-${version}.tgz)
  if(NOT EXISTS ${archive})
    if(NOT EXISTS "${NPM}")
      unset(NPM CACHE)
      find_program(NPM npm)
    endif()
    if(NOT NPM)
      set(problem "npm was not found" PARENT_SCOPE)
      return()
    endif()
    # In a conda environment, node is beside npm and not on the PATH.
    get_filename_component(tools ${NPM} DIRECTORY)
    set(ENV{PATH} "${tools}:$ENV{PATH}")
    execute_process(
      COMMAND ${NPM} pack --silent --ignore-scripts --prefer-offline --fetch-retries=1 ${name}@${version}
      WORKING_DIRECTORY ${FOLDER} TIMEOUT 120 OUTPUT_QUIET ERROR_QUIET)
  endif()
  if(NOT EXISTS ${archive})
    set(problem "`npm pack ${name}@${version}` failed" PARENT_SCOPE)
    return()
  endif()
  file(SHA256 ${archive} found)
  if(NOT found STREQUAL hash)
    file(REMOVE ${archive})
    set(problem "${name}-${version}.tgz did not have its pinned SHA-256 hash" PARENT_SCOPE)
  endif()
endfunction()

function(append_file variable path)
  file(READ ${path} text)
  set(${variable} "${${variable}}${text}\n" PARENT_SCOPE)
endfunction()

file(MAKE_DIRECTORY ${FOLDER})
while(packages AND NOT problem)
  list(POP_FRONT packages name version hash)
  fetch(${name} ${version} ${hash})
  if(NOT problem)
    file(ARCHIVE_EXTRACT INPUT ${FOLDER}/${name}-${version}.tgz DESTINATION ${FOLDER}/${name}
      PATTERNS package/LICENSE package/build/${name}.min.js)
    append_file(libraries ${FOLDER}/${name}/package/build/${name}.min.js)
    string(APPEND licences "${name} ${version}\n\n")
    append_file(licences ${FOLDER}/${name}/package/LICENSE)
  endif()
endwhile()
if(problem)
  message(WARNING "`leaklab report` will not work in this build: ${problem}")
endif()
# The maps are not embedded, so a browser must not look for them.
string(REGEX REPLACE "//# sourceMappingURL=[a-z.-]+" "" libraries "${libraries}")

append_file(html ${CMAKE_CURRENT_LIST_DIR}/page/page.html)
append_file(style ${CMAKE_CURRENT_LIST_DIR}/page/page.css)
foreach(path ${SCRIPTS})
  append_file(script ${path})
endforeach()
foreach(path ${FINDINGS})
  append_file(findings_script ${path})
endforeach()
foreach(path ${FIGURES})
  append_file(figure_script ${path})
endforeach()
append_file(stand_ins ${CMAKE_CURRENT_LIST_DIR}/page/stand_ins.js)

set(source "#include \"report/page.hpp\"\nusing namespace std::literals;\n")
foreach(part html style script findings_script figure_script stand_ins libraries licences problem)
  string(APPEND source
    "const std::string_view leaklab::host::page::${part} = R\"embedded(${${part}})embedded\"sv;\n")
endforeach()
file(WRITE ${FOLDER}/page.cpp "${source}")
