# Tests of the product as users and plugin authors meet it. They only run programs, so they are
# written in Python and need nothing but its standard library.
set(kind_number 0)
foreach(kind source mechanism estimator measure)
  add_library(specimen-${kind} MODULE specimen.c)
  target_include_directories(specimen-${kind} PRIVATE v1)
  target_compile_definitions(specimen-${kind} PRIVATE KIND=${kind_number})
  target_link_libraries(specimen-${kind} PRIVATE m)
  set_target_properties(specimen-${kind} PROPERTIES
    PREFIX ""
    OUTPUT_NAME ${kind}-specimen
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/specimens)
  math(EXPR kind_number "${kind_number} + 1")
endforeach()

# Here for the compiler's warnings and the linter; a test builds them as a user would.
add_library(example-dither OBJECT ${PROJECT_SOURCE_DIR}/examples/c-plugin/dither.c)
target_link_libraries(example-dither PRIVATE leaklab::sdk)
leaklab_warn(example-dither)
add_library(example-embed OBJECT ${PROJECT_SOURCE_DIR}/examples/embed/embed.cpp)
target_link_libraries(example-embed PRIVATE leaklab_library)
target_compile_options(example-embed PRIVATE -O0)
leaklab_warn(example-embed)

find_program(LEAKLAB_PYTHON python3)

# The test NAME runs one class of a file here, on SUBJECT if there is one.
function(leaklab_add_script_test name file class)
  set(command ${LEAKLAB_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${file}_test.py -v ${class})
  if(NOT LEAKLAB_PYTHON)
    set(command ${CMAKE_COMMAND} -E echo "OK (skipped=1): python3 is missing")
  endif()
  add_test(NAME ${name} COMMAND ${command})
  if(class MATCHES "Bundled|Findings|Spellings|Protocol|VersionOne")
    set_tests_properties(${name} PROPERTIES LABELS program)
  endif()
  set_tests_properties(${name} PROPERTIES
    SKIP_REGULAR_EXPRESSION "OK \\(skipped"
    ENVIRONMENT "BUILD=${PROJECT_BINARY_DIR};CMAKE=${CMAKE_COMMAND};TORCH=$<BOOL:${LEAKLAB_TORCH}>;QUICKJS=$<BOOL:${QUICKJS_FOUND}>;BUNDLES=$<BOOL:${LEAKLAB_BUNDLE_LIBRARIES}>;SUBJECT=${ARGN}")
endfunction()

leaklab_add_script_test(PluginsCheck.FindsEachFault check Faults)
leaklab_add_script_test(PluginsCheck.VersionOnePluginsStillRun check VersionOne)
get_property(plugins GLOBAL PROPERTY LEAKLAB_BUNDLED_PLUGINS)
foreach(plugin ${plugins})
  leaklab_add_script_test(PluginsCheck.Passes/${plugin} check Bundled ${plugin})
endforeach()

leaklab_add_script_test(Command.FollowsItsProtocol command Protocol)
leaklab_add_script_test(Command.ScikitLearnAgreesWithKsg command ScikitLearn)

leaklab_add_script_test(Assess.FindsWhatLeaks assess Findings)
leaklab_add_script_test(Assess.ReadsTablesAsTheyAreSaved assess Spellings)
leaklab_add_script_test(Record.SaysWhatMayBeShared record Pages)
leaklab_add_script_test(Record.OfARelease record Releases)
leaklab_add_script_test(Record.WorksOffline record InChromium)

foreach(class OfJobs OfResults OfExperiments InChromium)
  leaklab_add_script_test(Figures.${class} figures ${class})
endforeach()
foreach(class Spread SeveralFiles InLatex)
  leaklab_add_script_test(Tables.${class} tables ${class})
endforeach()

leaklab_add_script_test(Install.WorksOnceMoved install Installed)
leaklab_add_script_test(Install.ReportsAMissingNotice install Notices)
leaklab_add_script_test(Install.SdkCanBeFetched install Fetched)
leaklab_add_script_test(PluginsNew.RefusesBadRequests install BadRequests)

leaklab_add_script_test(Layers.FollowTheArrows layers Arrows)
leaklab_add_script_test(Layers.TheLibraryLeavesTheProcessToItsCaller layers Manners)
leaklab_add_script_test(Docs.PluginReferenceIsCurrent docs Reference)
leaklab_add_script_test(Docs.TakeTheirFiguresFromTheBenchmarks bench Tables)
leaklab_add_script_test(Docs.FaultyPagesAreCaught docs Convention)
file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page ${pages})
  leaklab_add_script_test(Docs.Runs/${page} docs Page ${page})
endforeach()

set(files report report jobs jobs jobs cautions)
set(suites InChromium FromTheCommandLine Answers Reading PaperFigures Cautions)
foreach(file suite IN ZIP_LISTS files suites)
  add_test(NAME Report.${suite}
    COMMAND ${LEAKLAB_PYTHON} -B ${PROJECT_SOURCE_DIR}/tests/framework/report/${file}_test.py ${suite})
  set_tests_properties(Report.${suite} PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT "LEAKLAB_BUILD=${PROJECT_BINARY_DIR};LEAKLAB_CMAKE=${CMAKE_COMMAND}")
  if(NOT LEAKLAB_PYTHON)
    set_tests_properties(Report.${suite} PROPERTIES DISABLED ON)
  endif()
endforeach()
