// The information of a Gaussian law fitted to the rows, by canonical pair: −½ Σ log(1 − ρᵢ²).
#pragma once

#include <leaklab/context.hpp>
#include <string>

#include "linear/canonical.hpp"

namespace leaklab::linear {

class GaussianFit {
 public:
  // Categories enter as indicator columns, and `given` is regressed out of both sides. Warns where
  // the model is in doubt, and throws Skipped where it has no finite answer.
  GaussianFit(FrameView a, FrameView b, FrameView given, const std::string& preprocess,
              const Context& context);

  [[nodiscard]] std::size_t pairs() const { return canonical_.correlations.size(); }

  // How many correlations are above those that independent columns would show.
  [[nodiscard]] std::size_t pairs_above_noise() const;

  // The information in the first `kept` pairs, less its bias.
  [[nodiscard]] Estimate estimate(std::size_t kept, bool with_interval) const;

 private:
  [[nodiscard]] double plug_in(std::size_t kept) const;
  [[nodiscard]] double pointwise_variance(std::size_t kept) const;

  columns::Table a_;
  columns::Table b_;
  Canonical canonical_;
  double free_rows_ = 0;  // the rows, less one for each independent given column
};

}  // namespace leaklab::linear
