#include "truth/truth.hpp"

#include <algorithm>

namespace leaklab::host {

Truth truth_of(const Cell& cell, Context& context) {
  try {
    std::vector<Noise> noise;
    if (cell.mechanism.has(LEAKLAB_ABILITY_ADDITIVE)) {
      for (std::size_t i = 0; i < cell.data.columns(); ++i) {
        const Noise law = cell.mechanism.noise(i, context);
        noise.push_back(law.scale > 0 ? law : Noise{});
      }
    }
    const auto silent = [](const Noise& law) { return law.family == Noise::Family::none; };
    Truth truth;
    if (cell.source.has(LEAKLAB_ABILITY_DISCRETE_LAW)) {
      truth = discrete_truth(cell, noise, context);
    } else if (cell.source.has(LEAKLAB_ABILITY_GAUSSIAN_LAW) && !noise.empty()) {
      truth = normal_truth(cell.source.covariance(context), noise);
    }
    if (cell.source.has(LEAKLAB_ABILITY_INFORMATION) && !noise.empty() &&
        std::ranges::all_of(noise, silent)) {
      truth.leakage = cell.source.information(context);
    }
    return truth;
  } catch (const Skipped&) {
    return {};
  }
}

}  // namespace leaklab::host
