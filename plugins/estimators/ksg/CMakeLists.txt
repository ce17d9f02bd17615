leaklab_bundle_plugin(estimator ksg
  SOURCES information.cpp ksg.cpp row_terms.cpp subsampling.cpp
  LIBRARIES leaklab_neighbours leaklab_special)
leaklab_add_test(plugins/estimators/ksg LIBRARIES leaklab_special NEEDS estimator-ksg)
