// SMILE (Song and Ermon 2020): mean T(a, b) - ln mean exp clip(T(a, b')), for b' shuffled and a
// network T trained to tell true pairs from shuffled ones by logistic regression.
//
// Clipping trades the variance of `mine` for bias. It is no bound: once the information nears
// `clip` it can read high as well as low.
#include <leaklab/plugin.hpp>

#include "neural/estimator.hpp"

namespace {

using namespace leaklab;

class Smile : public neural::VariationalEstimator {
 public:
  static constexpr auto name = "smile";
  static constexpr auto summary =
      "A neural estimate with a clipped density ratio: steady, but no bound";

  Smile() : VariationalEstimator(neural::Bound::smile) {}

  void declare(Parameters& parameters) override {
    VariationalEstimator::declare(parameters);
    parameters
        .add("clip", objective().clip, "The shuffled term sees T only within plus and minus this")
        .positive()
        .at_most(100);
  }
};

}  // namespace

LEAKLAB_ESTIMATOR(Smile)
