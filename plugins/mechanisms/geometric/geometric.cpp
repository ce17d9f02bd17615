// Y = round(X) + k in each numeric column, with P(k) = (1 - p) / (1 + p) · p^|k| and
// p = exp(-epsilon / sensitivity), drawn exactly (Canonne, Kamath and Steinke 2020). Rounding
// several continuous columns widens the sensitivity, and the noise with it.
#include <leaklab/plugin.hpp>

#include "noise/additive.hpp"

namespace {

using namespace leaklab;

class Geometric : public noise::Additive {
 public:
  static constexpr auto name = "geometric";
  static constexpr auto summary = "Adds exact two-sided geometric noise: pure differential privacy";

  Geometric() : Additive(Noise::Family::laplace, /*integer=*/true) {}

  void declare(Parameters& parameters) {
    parameters.add("epsilon", epsilon_, "The epsilon of the whole row").positive();
    request.declare_neighbours(parameters);
  }

  void start(Context& context) {
    request.epsilon = epsilon_;
    Additive::start(context);
  }

 private:
  double epsilon_ = 1;
};

}  // namespace

LEAKLAB_MECHANISM(Geometric)
