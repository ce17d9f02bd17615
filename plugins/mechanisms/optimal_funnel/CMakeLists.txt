leaklab_bundle_plugin(mechanism optimal_funnel
  SOURCES least_leakage.cpp most_utility.cpp optimal_funnel.cpp posteriors.cpp simplex.cpp
  LIBRARIES leaklab_recoding)
leaklab_add_test(plugins/mechanisms/optimal_funnel
  NEEDS mechanism-optimal_funnel estimator-bracket measure-distortion)
