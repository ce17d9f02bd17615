# Each folder KINDs/NAME is a plugin, which sees the SDK and the numerics and nothing of the host.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*)
foreach(folder ${folders})
  string(REGEX MATCH "^(.*)s/(.*)$" matched ${folder})
  set(kind ${CMAKE_MATCH_1})
  set(name ${CMAKE_MATCH_2})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  leaklab_add_plugin(${kind} ${name} SOURCES ${sources}
    LIBRARIES leaklab_numerics Boost::headers fmt::fmt hwy::hwy)
  set(target ${kind}-${name})
  target_include_directories(${target} PRIVATE ${kind}s)
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${LEAKLAB_PLUGIN_FOLDER})
  leaklab_compile(${target} hot)
  add_dependencies(product ${target})
  set_property(GLOBAL APPEND PROPERTY LEAKLAB_BUNDLED_PLUGINS ${target})
endforeach()
target_link_libraries(mechanism-optimal_funnel PRIVATE coin::clp)
add_dependencies(runner estimator-bracket estimator-ksg measure-anonymity measure-distortion
  measure-fidelity)
