// MINE (Belghazi et al. 2018): I(A;B) >= mean T(a, b) - ln mean exp T(a, b'), for a network T and
// b' shuffled. The gradient of the second term divides by a moving average of its mean, which
// lessens the bias of a small batch.
//
// It reads low when the rows are few for the dimension or the tails are heavy, and is noisy beyond
// ln(batch). As a lower bound it can never show that a leakage budget is met.
#include <leaklab/plugin.hpp>

#include "neural/estimator.hpp"

namespace {

using namespace leaklab;

class Mine : public neural::VariationalEstimator {
 public:
  static constexpr auto name = "mine";
  static constexpr auto summary = "A neural lower bound (Donsker-Varadhan), scored on unseen rows";

  Mine() : VariationalEstimator(neural::Bound::donsker_varadhan) {}

  void declare(Parameters& parameters) override {
    VariationalEstimator::declare(parameters);
    parameters
        .add(
            "moving_average", objective().moving_average,
            "Decay of the running mean of exp(T) that divides the gradient; 0 uses the batch alone")
        .at_least(0)
        .below(1);
  }
};

}  // namespace

LEAKLAB_ESTIMATOR(Mine)
