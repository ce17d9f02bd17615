leaklab_add_library(spec
  SOURCES document.cpp entries.cpp nesting.cpp overrides.cpp spec.cpp step.cpp sweep.cpp tune.cpp
  PUBLIC leaklab_evidence leaklab_loader
  PRIVATE leaklab_tables tomlplusplus::tomlplusplus)
leaklab_compile_quickly(leaklab_spec)
leaklab_add_test(framework/spec/spec LIBRARIES leaklab_spec leaklab_store
  NEEDS source-gaussian mechanism-gaussian mechanism-laplace estimator-ksg)
