# Each NAME_test.py is one test, which pytest runs with the package of this build.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.py)
foreach(file ${files})
  string(REPLACE "_test.py" "" name Python.${file})
  set(command ${PROJECT_BINARY_DIR}/bin/python3 -B -m pytest -q -rs -p no:cacheprovider
    ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  if(NOT LEAKLAB_PYTHON_PACKAGE)
    set(command ${CMAKE_COMMAND} -E echo "the Python package is not built")
  endif()
  add_test(NAME ${name} COMMAND ${command})
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "the Python package is not built"
    ENVIRONMENT "BUILD=${PROJECT_BINARY_DIR};CMAKE=${CMAKE_COMMAND};TORCH=$<BOOL:${LEAKLAB_TORCH}>")
endforeach()
