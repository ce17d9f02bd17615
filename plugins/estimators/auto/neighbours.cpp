// The `ksg` estimator on normal scores, borrowed from the host.
#include <algorithm>
#include <cmath>
#include <leaklab/handles.hpp>
#include <memory>

#include "methods.hpp"
#include "numerics.hpp"

namespace leaklab::automatic {
namespace {

Frame frame_of(const Columns& side) {
  Frame frame;
  for (const Variable* column : side) {
    if (!column->categorical) {
      frame.add(column->name, column->scores);
      continue;
    }
    const Levels& levels = column->levels;
    std::vector<std::string> labels(levels.size());
    for (std::size_t level = 0; level < labels.size(); ++level) {
      labels[level] = std::to_string(level);
    }
    frame.add(column->name, {levels.of_row.begin(), levels.of_row.end()}, ColumnType::categorical,
              std::move(labels));
  }
  return frame;
}

struct Frames {
  Frame a;
  Frame b;
};

Estimator ksg(std::size_t k, bool interval, Context& context) {
  return create<Estimator>("ksg", {{"k", k}, {"interval", interval}}, context);
}

// Its warnings are dropped: they concern a method that may not be chosen, and `auto` has its own.
Estimate run(const Estimator& estimator, const Frames& frames, std::uint64_t seed,
             Context& context) {
  Recorder recorder;
  Context quiet = context.part(recorder, Random(seed), context.threads());
  return estimator.estimate(frames.a, frames.b, quiet);
}

// Whether there are few enough columns for neighbours to be near, and nearly every row shares its
// categories with `k` others. Rows that do not would make the value too high.
bool suits_neighbours(const Problem& problem, std::size_t k) {
  Columns categories = problem.both();
  const std::size_t numbers =
      std::erase_if(categories, [](const Variable* column) { return !column->categorical; });
  if (numbers < 1 || numbers > 4 || problem.columns() > 6 || problem.rows() < 3 * k) return false;
  if (categories.empty()) return true;
  std::size_t lonely = 0;
  for (const std::size_t count : joint_levels(categories).counts) lonely += count <= k ? count : 0;
  return lonely <= 3 + problem.rows() / 30;
}

}  // namespace

MaybeCandidate neighbour_candidate(const Problem& problem, std::size_t k, Context& context) {
  if (!suits_neighbours(problem, k)) return std::nullopt;
  const std::uint64_t seed = context.random().bits();
  Estimator estimator;
  try {
    estimator = ksg(k, false, context);
  } catch (const Skipped&) {
    context.note("ksg is not installed, so only the other methods were tried");
    return std::nullopt;
  }
  // Shared with the standard error, which may be asked for when the problem is gone.
  const auto frames = std::make_shared<Frames>(Frames{frame_of(problem.a), frame_of(problem.b)});
  double value = unknown;
  try {
    value = run(estimator, *frames, seed, context).value;
  } catch (const Skipped&) {
    return std::nullopt;
  }
  if (!std::isfinite(value)) return std::nullopt;

  const double rows = real(problem.rows());
  // Its spread on independent columns, and its upward bias on smooth laws.
  const double noise = 1.4 / std::sqrt(rows * real(k)) + 0.002 * std::abs(value);
  const auto standard_error = [=, &context] {
    const Estimate estimate = run(ksg(k, true, context), *frames, seed, context);
    const double error = (estimate.high - estimate.low) / (2 * normal_quantile(0.975));
    return std::isfinite(error) ? error : std::hypot(noise, 1 / std::sqrt(rows));
  };
  Candidate candidate{.method = "ksg (k = " + std::to_string(k) + ") on normal scores",
                      .value = value,
                      .noise = noise,
                      .standard_error = standard_error};
  if (value > std::log(rows / real(k)) - 1 && value > 1) {
    candidate.warnings.emplace_back(
        "the value is near log(rows), the most that neighbours can show; the truth may be higher");
  }
  return candidate;
}

}  // namespace leaklab::automatic
