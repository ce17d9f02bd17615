leaklab_add_command(compare SOURCES compare.cpp LIBRARIES leaklab_view)
leaklab_add_test(framework/view/compare LIBRARIES leaklab_view
  NEEDS leaklab source-gaussian estimator-gaussian estimator-histogram)
