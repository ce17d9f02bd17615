leaklab_bundle_plugin(measure prediction SOURCES prediction.cpp LIBRARIES leaklab_learners)
leaklab_add_test(plugins/measures/prediction NEEDS measure-prediction)
