// The bound of Nguyen, Wainwright and Jordan (2010): I(A;B) >= mean T(a, b) - mean exp(T(a, b') -
// 1), for a network T and b' shuffled. Its gradient is unbiased at any batch size.
//
// For the same T it is never above `mine`, and its variance grows exponentially with the
// information, so it is the first of the neural bounds to fail on strong dependence.
#include <leaklab/plugin.hpp>

#include "neural/estimator.hpp"

namespace {

using namespace leaklab;

class Nwj : public neural::VariationalEstimator {
 public:
  static constexpr auto name = "nwj";
  static constexpr auto summary =
      "A neural lower bound (Nguyen-Wainwright-Jordan), scored on unseen rows";

  Nwj() : VariationalEstimator(neural::Bound::nwj) {}
};

}  // namespace

LEAKLAB_ESTIMATOR(Nwj)
