leaklab_add_library(bracket_kernel SOURCES exponentials.cpp PRIVATE hwy::hwy)
leaklab_bundle_plugin(estimator bracket
  SOURCES backstop.cpp bracket.cpp conditional.cpp exact.cpp margins.cpp mixture.cpp response.cpp
    strata.cpp terms.cpp
  LIBRARIES leaklab_bracket_kernel leaklab_special leaklab_tally)
leaklab_add_test(plugins/estimators/bracket
  LIBRARIES leaklab_bracket_kernel
  NEEDS estimator-bracket source-gaussian source-sign source-discrete mechanism-gaussian
    mechanism-laplace mechanism-uniform mechanism-randomized_response)
leaklab_add_test(plugins/estimators/many_categories
  NEEDS estimator-bracket mechanism-exponential mechanism-generalize mechanism-randomized_response)
leaklab_add_test(plugins/estimators/bracket_errors
  NEEDS estimator-bracket source-discrete source-gaussian mechanism-gaussian mechanism-laplace
    mechanism-uniform)
