// Y = X + Z in each numeric column, where Z is uniform between -half_width and half_width.
// Bounded noise is differentially private at no epsilon: an extreme output rules inputs out.
#include <leaklab/plugin.hpp>

#include "noise/additive.hpp"

namespace {

using namespace leaklab;

class Uniform : public noise::Additive {
 public:
  static constexpr auto name = "uniform";
  static constexpr auto summary = "Adds bounded, uniform noise to each numeric column";

  void declare(Parameters& parameters) {
    parameters.add("half_width", half_width_, "The largest size of the noise").positive();
    declare_relative(parameters);
  }

  void start(Context& /*context*/) { set_noise({Noise::Family::uniform, half_width_}); }

 private:
  double half_width_ = 1;
};

}  // namespace

LEAKLAB_MECHANISM(Uniform)
