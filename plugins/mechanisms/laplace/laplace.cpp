// Y = X + Z in each numeric column, where Z has the density exp(-|z| / scale) / (2 scale). From
// `epsilon`, scale = sensitivity / (epsilon - ln(1 - delta)). Floating-point noise leaks through
// its low bits (Mironov 2012), so with `epsilon` and `bounds` it is exact geometric noise on a
// grid.
#include <leaklab/plugin.hpp>

#include "noise/additive.hpp"

namespace {

using namespace leaklab;

class Laplace : public noise::Additive {
 public:
  static constexpr auto name = "laplace";
  static constexpr auto summary = "Adds Laplace noise to each numeric column";

  Laplace() : Additive(Noise::Family::laplace) {}

  void declare(Parameters& parameters) {
    parameters.add("scale", request.size, "Mean absolute size of the noise; 1 unless set")
        .positive();
    request.declare_relative(parameters);
    request.declare_privacy(parameters, "scale");
  }
};

}  // namespace

LEAKLAB_MECHANISM(Laplace)
