// Y = X + N(mean, sigma²) in each numeric column. From `epsilon` and `delta`, sigma is the least
// that meets them (Balle and Wang 2018). Floating-point noise leaks through its low bits, so with
// `epsilon` and `bounds` the noise is an exact discrete Gaussian on a grid.
#include <leaklab/plugin.hpp>

#include "noise/additive.hpp"

namespace {

using namespace leaklab;

class Gaussian : public noise::Additive {
 public:
  static constexpr auto name = "gaussian";
  static constexpr auto summary = "Adds normal noise to each numeric column";

  Gaussian() : Additive(Noise::Family::gaussian) {}

  void declare(Parameters& parameters) {
    parameters.add("sigma", request.size, "Standard deviation of the noise; 1 unless set")
        .positive();
    parameters.add("mean", request.mean, "Mean of the noise");
    request.declare_relative(parameters);
    request.declare_privacy(parameters, "sigma");
  }
};

}  // namespace

LEAKLAB_MECHANISM(Gaussian)
