// Y = X + Z in each numeric column, where Z has the density exp(-|z| / scale) / (2 scale).
#include <leaklab/plugin.hpp>

#include "noise/additive.hpp"

namespace {

using namespace leaklab;

class Laplace : public noise::Additive {
 public:
  static constexpr auto name = "laplace";
  static constexpr auto summary = "Adds Laplace noise to each numeric column";

  void declare(Parameters& parameters) {
    parameters.add("scale", scale_, "Mean absolute size of the noise; 1 unless set").positive();
    declare_relative(parameters);
  }

  void start(Context& /*context*/) { set_noise({Noise::Family::laplace, scale_.value_or(1)}); }

 private:
  std::optional<double> scale_;
};

}  // namespace

LEAKLAB_MECHANISM(Laplace)
