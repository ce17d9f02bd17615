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

  Uniform() : Additive(Noise::Family::uniform) {}

  void declare(Parameters& parameters) {
    parameters.add("half_width", half_width_, "The largest size of the noise").positive();
    request.declare_relative(parameters);
    parameters.add("integer", request.integer, "Round each value, and add a whole number");
  }

  void start(Context& context) {
    if (request.integer && (half_width_ != std::floor(half_width_) || half_width_ > 1e15)) {
      throw BadInput(R"(with "integer", "half_width" must be a whole number, at most 1e15)");
    }
    request.size = half_width_;
    Additive::start(context);
  }

 private:
  double half_width_ = 1;
};

}  // namespace

LEAKLAB_MECHANISM(Uniform)
