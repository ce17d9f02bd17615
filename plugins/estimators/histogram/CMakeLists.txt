leaklab_bundle_plugin(estimator histogram
  SOURCES binning.cpp histogram.cpp
  LIBRARIES leaklab_columns leaklab_special)
leaklab_add_test(plugins/estimators/histogram NEEDS estimator-histogram)
