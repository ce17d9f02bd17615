# Puts the report's page into the library. The scripts are joined in this order.
set(here ${CMAKE_CURRENT_LIST_DIR})
# These declare the plots and touch no DOM, so that they also run without a browser.
set(plots results.js chart.js labels.js layout.js declare.js answers.js estimates.js errors.js
  mechanisms.js curves.js laws.js privacy.js)
set(scripts ${plots} dom.js pointing.js panel.js record.js main.js)
list(TRANSFORM scripts PREPEND ${here}/page/)

find_program(LEAKLAB_NPM npm DOC "Fetches the plotting libraries of `leaklab report`")
set(folder ${PROJECT_BINARY_DIR}/plotting)
add_custom_command(OUTPUT ${folder}/page.cpp
  COMMAND ${CMAKE_COMMAND} -DNPM=${LEAKLAB_NPM} -DFOLDER=${folder} "-DSCRIPTS=${scripts}"
    -P ${here}/Embed.cmake
  DEPENDS ${here}/Embed.cmake ${here}/page/page.html ${here}/page/page.css ${scripts}
  COMMENT "Embedding the report's page"
  VERBATIM)
set_source_files_properties(${folder}/page.cpp PROPERTIES COMPILE_OPTIONS -w SKIP_PRECOMPILE_HEADERS ON)
target_sources(leaklab_render PRIVATE ${folder}/page.cpp)
