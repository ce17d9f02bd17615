// An estimator whose answer comes from a shared library of its own.
#include <leaklab/plugin.hpp>

extern "C" double linked_value();

namespace {

using namespace leaklab;

struct Linking {
  static constexpr auto name = "linking";
  static constexpr auto summary = "Asks another library";

  Estimate estimate(FrameView /*a*/, FrameView /*b*/, Context& /*context*/) const {
    return {linked_value()};
  }
};

}  // namespace

LEAKLAB_ESTIMATOR(Linking)
