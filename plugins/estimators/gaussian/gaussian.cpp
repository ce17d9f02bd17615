// The information of the Gaussian law with the sample's covariance:
//
//   I = ½ (log det Σ_A + log det Σ_B − log det Σ_AB) − bias
//
// The bias is exact for Gaussian data: it is the same sum of digammas for every covariance (Misra,
// Singh and Demchuk 2005). Given columns are regressed out first.
//
// It sees only linear dependence, so on other laws it can err either way: B = A² reads as 0.
#include <leaklab/plugin.hpp>

#include "columns/inputs.hpp"
#include "linear/gaussian_fit.hpp"

namespace leaklab {
namespace {

class Gaussian {
 public:
  static constexpr auto name = "gaussian";
  static constexpr auto summary = "The Gaussian formula, unbiased; sees linear dependence only";
  static GapTreatment gap_treatment() { return GapTreatment::marked; }

  void declare(Parameters& parameters) { options_.declare(parameters); }

  Estimate estimate(FrameView a, FrameView b, Context& context) const {
    return estimate_given(a, b, {}, context);
  }

  Estimate estimate_given(FrameView a, FrameView b, FrameView given, Context& context) const {
    if (!columns::check_inputs(a, b, given, context)) return columns::no_information(options_);
    const linear::GaussianFit fit(a, b, given, options_.preprocess, context);
    return fit.estimate(fit.pairs(), options_.interval);
  }

 private:
  columns::Options options_;
};

}  // namespace
}  // namespace leaklab

LEAKLAB_ESTIMATOR(leaklab::Gaussian)
