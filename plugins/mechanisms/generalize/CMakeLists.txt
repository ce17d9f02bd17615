leaklab_bundle_plugin(mechanism generalize SOURCES generalize.cpp LIBRARIES leaklab_recoding fmt::fmt)
leaklab_add_test(plugins/mechanisms/generalize NEEDS mechanism-generalize measure-anonymity)
leaklab_add_test(plugins/mechanisms/promises LIBRARIES leaklab_stages
  NEEDS mechanism-generalize mechanism-laplace measure-anonymity)
