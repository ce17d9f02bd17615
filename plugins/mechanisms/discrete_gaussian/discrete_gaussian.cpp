// Y = round(X) + k in each numeric column, with P(k) proportional to exp(-k² / (2 sigma²)), drawn
// exactly (Canonne, Kamath and Steinke 2020). It has no pure epsilon. Its calibration is tight for
// one column; for several it goes through concentrated privacy, which adds a little more noise.
#include <leaklab/plugin.hpp>

#include "noise/additive.hpp"

namespace {

using namespace leaklab;

class DiscreteGaussian : public noise::Additive {
 public:
  static constexpr auto name = "discrete_gaussian";
  static constexpr auto summary = "Adds exact discrete Gaussian noise: (epsilon, delta) privacy";

  DiscreteGaussian() : Additive(Noise::Family::gaussian, /*integer=*/true) {}

  void declare(Parameters& parameters) {
    parameters.add("sigma", request.size, "Spread of the noise; 1 unless set").positive();
    request.declare_privacy(parameters, "sigma");
  }
};

}  // namespace

LEAKLAB_MECHANISM(DiscreteGaussian)
