leaklab_bundle_plugin(measure anonymity SOURCES anonymity.cpp LIBRARIES leaklab_tally)
leaklab_add_test(plugins/measures/anonymity NEEDS measure-anonymity)
