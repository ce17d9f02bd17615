leaklab_add_library(learners
  SOURCES boosting.cpp contest.cpp linear.cpp minimise.cpp nearest.cpp scores.cpp task.cpp tree.cpp
  PUBLIC leaklab_tally)
leaklab_add_test(plugins/common/learners LIBRARIES leaklab_learners)
