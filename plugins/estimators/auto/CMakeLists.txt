# The methods are a library of their own, so that tests can reach the kernels and the backward pass.
leaklab_add_library(auto
  SOURCES algebra.cpp arrangement.cpp bounds.cpp counts.cpp curve.cpp elliptical.cpp encoder.cpp
          features.cpp kernels.cpp learner.cpp links.cpp neighbours.cpp network.cpp odds_prior.cpp
          portfolio.cpp profiles.cpp strata.cpp unmixing.cpp variable.cpp
  PUBLIC leaklab_columns leaklab_special
  PRIVATE Eigen3::Eigen hwy::hwy)
leaklab_bundle_plugin(estimator auto SOURCES auto.cpp LIBRARIES leaklab_auto fmt::fmt)
leaklab_compile_quickly(estimator-auto)
leaklab_add_test(plugins/estimators/auto NEEDS estimator-auto estimator-ksg source-benchmark)
leaklab_add_test(plugins/estimators/auto_network LIBRARIES leaklab_auto)
