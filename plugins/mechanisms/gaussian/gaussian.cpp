// Y = X + N(mean, sigma²) in each numeric column.
#include <leaklab/plugin.hpp>

#include "noise/additive.hpp"

namespace {

using namespace leaklab;

class Gaussian : public noise::Additive {
 public:
  static constexpr auto name = "gaussian";
  static constexpr auto summary = "Adds normal noise to each numeric column";

  void declare(Parameters& parameters) {
    parameters.add("sigma", sigma_, "Standard deviation of the noise; 1 unless set").positive();
    parameters.add("mean", mean_, "Mean of the noise");
    declare_relative(parameters);
  }

  void start(Context& /*context*/) {
    set_noise({Noise::Family::gaussian, sigma_.value_or(1)}, mean_);
  }

 private:
  std::optional<double> sigma_;
  double mean_ = 0;
};

}  // namespace

LEAKLAB_MECHANISM(Gaussian)
