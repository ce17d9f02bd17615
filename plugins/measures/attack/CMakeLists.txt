leaklab_bundle_plugin(measure attack SOURCES attack.cpp LIBRARIES leaklab_learners fmt::fmt)
leaklab_add_test(plugins/measures/attack NEEDS measure-attack)
