// The Gaussian information in the leading canonical correlations (Hotelling 1936):
//
//   I = −½ Σ log(1 − ρᵢ²) − bias,  over the ρᵢ that stand above the noise
//
// Leaving out the rest removes their noise, which pays when a few directions among many carry the
// dependence. With every pair kept it equals `gaussian`.
//
// It sees only linear dependence, and misses that too when it is spread over many weak directions.
#include <algorithm>
#include <leaklab/plugin.hpp>
#include <optional>
#include <string>

#include "columns/inputs.hpp"
#include "linear/gaussian_fit.hpp"

namespace leaklab {
namespace {

class Cca {
 public:
  static constexpr auto name = "cca";
  static constexpr auto summary = "Canonical correlations above the noise; linear, many columns";
  static GapTreatment gap_treatment() { return GapTreatment::marked; }

  void declare(Parameters& parameters) {
    parameters
        .add("components", components_,
             "The most canonical pairs to keep; if unset, those above the noise")
        .at_least(1);
    options_.declare(parameters);
  }

  Estimate estimate(FrameView a, FrameView b, Context& context) const {
    return estimate_given(a, b, {}, context);
  }

  Estimate estimate_given(FrameView a, FrameView b, FrameView given, Context& context) const {
    if (!columns::check_inputs(a, b, given, context)) return columns::no_information(options_);
    const linear::GaussianFit fit(a, b, given, options_.preprocess, context);
    const std::size_t kept = std::min(components_.value_or(fit.pairs_above_noise()), fit.pairs());
    context.note("kept " + std::to_string(kept) + " of " + std::to_string(fit.pairs()) +
                 " canonical pairs");
    return fit.estimate(kept, options_.interval);
  }

 private:
  std::optional<std::size_t> components_;
  columns::Options options_;
};

}  // namespace
}  // namespace leaklab

LEAKLAB_ESTIMATOR(leaklab::Cca)
