// InfoNCE (van den Oord, Li and Vinyals 2018): I(A;B) >= mean ln(exp T(a, b) / mean_j exp T(a,
// b_j)), for a network T, where the b_j are b itself and the values of batch - 1 other rows. The
// best T is the same for any number of others, so training uses only a few.
//
// It has the least variance of the neural bounds, but cannot pass ln(batch) and flattens some two
// nats before.
#include <leaklab/plugin.hpp>

#include "neural/estimator.hpp"

namespace {

using namespace leaklab;

class InfoNce : public neural::VariationalEstimator {
 public:
  static constexpr auto name = "infonce";
  static constexpr auto summary = "A contrastive neural lower bound: steady, but at most ln(batch)";

  InfoNce() : VariationalEstimator(neural::Bound::infonce) {}

  void declare(Parameters& parameters) override {
    VariationalEstimator::declare(parameters);
    parameters
        .add("negatives", objective().negatives,
             "Shuffled pairs set against each true pair in training; scoring uses batch - 1")
        .at_least(1)
        .at_most(255);
  }
};

}  // namespace

LEAKLAB_ESTIMATOR(InfoNce)
