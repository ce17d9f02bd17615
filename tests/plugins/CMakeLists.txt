# Tests that span several estimators.
leaklab_add_test(plugins/estimators/census
  NEEDS estimator-auto estimator-gaussian estimator-histogram estimator-ksg)

get_property(estimators GLOBAL PROPERTY LEAKLAB_BUNDLED_PLUGINS)
list(FILTER estimators INCLUDE REGEX "^estimator-")
leaklab_add_test(plugins/estimators/faults NEEDS ${estimators})
