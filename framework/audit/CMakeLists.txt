leaklab_add_library(audit SOURCES inputs.cpp samples.cpp trial.cpp
  PRIVATE leaklab_loader leaklab_tables)
leaklab_compile_quickly(leaklab_audit)
leaklab_add_test(framework/dp_experiments
  NEEDS leaklab source-neighbours mechanism-geometric mechanism-laplace mechanism-uniform
        estimator-bracket estimator-histogram measure-accuracy measure-attack measure-dp_audit)
