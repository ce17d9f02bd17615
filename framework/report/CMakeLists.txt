# The scripts are joined in this order.
set(scripts dom.js results.js chart.js panel.js estimates.js errors.js mechanisms.js curves.js
  privacy.js record.js main.js)
list(TRANSFORM scripts PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/page/)

find_program(LEAKLAB_NPM npm DOC "Fetches the plotting libraries of `leaklab report`")
set(folder ${PROJECT_BINARY_DIR}/plotting)
add_custom_command(OUTPUT ${folder}/page.cpp
  COMMAND ${CMAKE_COMMAND} -DNPM=${LEAKLAB_NPM} -DFOLDER=${folder} "-DSCRIPTS=${scripts}"
    -P ${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake
  DEPENDS Embed.cmake page/page.html page/page.css ${scripts}
  COMMENT "Embedding the report's page"
  VERBATIM)
set_source_files_properties(${folder}/page.cpp PROPERTIES COMPILE_OPTIONS -w)

leaklab_add_library(report
  SOURCES data.cpp report.cpp ${folder}/page.cpp
  PUBLIC leaklab_store
  PRIVATE leaklab_view fmt::fmt)
leaklab_compile_quickly(leaklab_report)

if(LEAKLAB_TESTS)
  find_program(LEAKLAB_PYTHON python3)
  foreach(suite InChromium FromTheCommandLine)
    add_test(NAME Report.${suite}
      COMMAND ${LEAKLAB_PYTHON} -B ${PROJECT_SOURCE_DIR}/tests/framework/report/report_test.py ${suite})
    set_tests_properties(Report.${suite} PROPERTIES SKIP_RETURN_CODE 77
      ENVIRONMENT "LEAKLAB_BUILD=${PROJECT_BINARY_DIR};LEAKLAB_CMAKE=${CMAKE_COMMAND}")
    if(NOT LEAKLAB_PYTHON)
      set_tests_properties(Report.${suite} PROPERTIES DISABLED ON)
    endif()
  endforeach()
endif()
