# Puts the report's page into the library. The scripts are joined in this order.
set(here ${CMAKE_CURRENT_LIST_DIR})
# These declare the plots and touch no DOM, so that they also run without a browser.
set(plots results.js chart.js labels.js layout.js declare.js cautions.js answers.js estimates.js
  errors.js mechanisms.js curves.js laws.js privacy.js spans.js assessment.js)
set(scripts ${plots} dom.js pointing.js panel.js record.js main.js)
# The page of a single job has another main script, and figures have no page.
set(findings ${scripts} findings.js findings_main.js)
list(REMOVE_ITEM findings main.js)
set(figures ${plots} findings.js text_width.js figures.js)
foreach(files scripts findings figures)
  list(TRANSFORM ${files} PREPEND ${here}/page/)
endforeach()

find_program(LEAKLAB_NPM npm DOC "Fetches the plotting libraries of `leaklab report`")
set(folder ${PROJECT_BINARY_DIR}/plotting)
add_custom_command(OUTPUT ${folder}/page.cpp
  COMMAND ${CMAKE_COMMAND} -DNPM=${LEAKLAB_NPM} -DFOLDER=${folder} "-DSCRIPTS=${scripts}"
    "-DFINDINGS=${findings}" "-DFIGURES=${figures}" -P ${here}/Embed.cmake
  DEPENDS ${here}/Embed.cmake ${here}/page/page.html ${here}/page/page.css ${scripts}
    ${findings} ${figures} ${here}/page/stand_ins.js
  COMMENT "Embedding the report's page"
  VERBATIM)
set_source_files_properties(${folder}/page.cpp PROPERTIES COMPILE_OPTIONS -w SKIP_PRECOMPILE_HEADERS ON)
target_sources(leaklab_render PRIVATE ${folder}/page.cpp)
