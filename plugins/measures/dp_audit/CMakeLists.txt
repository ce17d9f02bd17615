leaklab_bundle_plugin(measure dp_audit
  SOURCES clopper_pearson.cpp dp_audit.cpp events.cpp exact_loss.cpp output_law.cpp statistics.cpp
  LIBRARIES Boost::headers)
leaklab_add_test(plugins/measures/dp_audit
  NEEDS measure-dp_audit source-neighbours mechanism-geometric mechanism-laplace mechanism-gaussian
        mechanism-uniform mechanism-discrete_gaussian)
