// Tests what a mechanism states about itself against what it does. Each comparison allows six
// standard errors, so a true statement fails about once in a million checks.
#include <fmt/format.h>

#include <cmath>
#include <map>
#include <numbers>

#include "conformance/trial.hpp"

namespace leaklab::conformance {
namespace {

constexpr std::size_t draws = 40'000;
constexpr double errors = 6;
constexpr std::uint64_t seed = 7;

// A mechanism that is ready, two rows of data, and many releases of each.
struct Experiment {
  Context& context;
  Mechanism mechanism;
  Frame pair;
  std::array<Frame, 2> releases{};

  // The rows differ in their first column only.
  void release(double first, double second) {
    Frame rows;
    for (const ColumnView column : pair) {
      const auto values = rows.builder().add_like(column, 2);
      if (rows.columns() == 1) std::ranges::copy(std::array{first, second}, values.begin());
    }
    pair = std::move(rows);
    for (const std::size_t row : {0, 1}) {
      releases.at(row) = mechanism.apply(take_rows(pair, std::vector(draws, row)), context);
      require(releases.at(row).rows() == draws, "the release has the wrong number of rows");
    }
  }

  // Entry 2 i + j is ln p(output i | row j).
  std::vector<double> log_densities(FrameView outputs) const {
    std::vector<double> logs(2 * outputs.rows(), unknown);
    mechanism.log_density(pair, outputs, logs, context);
    return logs;
  }
};

// Runs `test` on each shape for which the mechanism has the ability and does not decline.
bool on_each_shape(Trial& trial, const char* ability, void (*test)(Experiment&)) {
  bool tested = false;
  for (const Shape shape : trial.accepted()) {
    Context context = trial.context(seed);
    if (shape == Shape::bit && tested) continue;  // a special case of one number
    if (!Mechanism{trial.make(context)}.has(ability)) return false;
    const Sample sample = trial.sample({shape});
    Experiment experiment{context, trial.ready(sample, context), Frame(sample.data.view().head(2))};
    try {
      test(experiment);
      tested = true;
    } catch (const Skipped&) {
      continue;
    } catch (const Broken& error) {
      throw Broken("on " + shape_name(shape) + ", " + error.what());
    }
  }
  return tested;
}

// How far a share of `count` draws may lie from its probability, by Bernstein's inequality.
double allowance(double probability, double count) {
  const double variance = std::clamp(probability, 0.0, 0.5);
  return (errors * std::sqrt(variance / count)) + (errors * errors / (3 * count));
}

// Whatever measure the densities refer to, and for any event E, the mean of 1(E) p1 / (p0 + p1)
// under p0 equals the mean of 1(E) p0 / (p0 + p1) under p1.
void check_ratios(const Experiment& experiment) {
  constexpr std::array cuts{-HUGE_VAL, -2.0, -0.7, -0.2, 0.0, 0.2, 0.7, 2.0};
  std::array<std::array<double, cuts.size()>, 2> means{};
  for (const std::size_t row : {0, 1}) {
    const std::vector<double> logs = experiment.log_densities(experiment.releases.at(row));
    for (std::size_t i = 0; i < draws; ++i) {
      require(std::isfinite(logs[(2 * i) + row]), "its own release has no finite log density");
      const double ratio = logs[(2 * i) + 1] - logs[2 * i];
      require(!std::isnan(ratio), "a log density is NaN");
      const double weight = 1 / (1 + std::exp(row == 0 ? -ratio : ratio));
      for (std::size_t k = 0; k < cuts.size(); ++k) {
        if (ratio > cuts.at(k)) means.at(row).at(k) += weight / draws;
      }
    }
  }
  for (std::size_t k = 0; k < cuts.size(); ++k) {
    const double first = means[0].at(k);
    const double second = means[1].at(k);
    require(std::abs(first - second) <= allowance(first + second, draws),
            "the ratio of its densities for two rows is not the one that its samples show");
  }
}

void compare_mass(double stated, double seen, double slack = 0) {
  require(std::abs(stated - seen) <= allowance(stated, draws / 2.0) + slack,
          fmt::format("outputs with a stated probability of {:.4f} make up {:.4f} of its samples",
                      stated, seen));
}

// The first half of the draws chooses the outputs, and the second counts them.
bool check_atoms(const Experiment& experiment) {
  struct Atom {
    std::size_t row = 0;
    std::array<double, 2> counts{};
  };
  const Frame& release = experiment.releases[0];
  const std::vector<double> logs = experiment.log_densities(release);
  std::map<std::vector<double>, Atom> atoms;
  for (std::size_t row = 0; row < draws; ++row) {
    Atom& atom = atoms[numbers_of(slice_rows(release, row, 1))];
    atom.row = row;
    ++atom.counts.at(2 * row / draws);
  }
  // Single-precision outputs repeat now and then, and are no atoms.
  if (atoms.size() > draws * 9 / 10) return false;
  double stated = 0;
  double seen = 0;
  for (const auto& [output, atom] : atoms) {
    if (atom.counts[0] < 2) continue;
    const double probability = std::exp(logs[2 * atom.row]);
    compare_mass(probability, 2 * atom.counts[1] / draws);
    stated += probability;
    seen += 2 * atom.counts[1] / draws;
  }
  compare_mass(stated, seen);
  return true;
}

// Integrates the density of a single output between the deciles of the first half of the draws.
void check_integral(const Experiment& experiment) {
  constexpr std::size_t points = 500;
  constexpr double quadrature_error = 0.002;
  const ColumnView column = experiment.releases[0][0];
  std::vector<double> sorted(column.values().begin(), column.values().begin() + (draws / 2));
  std::ranges::sort(sorted);
  const auto between = [&](std::size_t first_decile, std::size_t last_decile) {
    const double low = sorted[first_decile * sorted.size() / 10];
    const double high = sorted[last_decile * sorted.size() / 10];
    const double step = (high - low) / points;
    Frame grid;
    const auto values = grid.builder().add_like(column, points);
    for (std::size_t i = 0; i < points; ++i) {
      values[i] = low + (step * (static_cast<double>(i) + 0.5));
    }
    const std::vector<double> logs = experiment.log_densities(grid);
    double stated = 0;
    for (std::size_t i = 0; i < points; ++i) stated += step * std::exp(logs[2 * i]);
    const auto inside = std::ranges::count_if(column.values().last(draws / 2),
                                              [&](double y) { return y >= low && y < high; });
    compare_mass(stated, 2.0 * static_cast<double>(inside) / draws, quadrature_error);
  };
  for (std::size_t decile = 1; decile < 9; ++decile) between(decile, decile + 1);
  between(1, 9);
}

void test_density(Experiment& experiment) {
  experiment.release(0, 1);
  check_ratios(experiment);
  const Frame& release = experiment.releases[0];
  const bool one_real = release.columns() == 1 && release[0].type() == ColumnType::continuous;
  if (!check_atoms(experiment) && one_real) check_integral(experiment);
}

void test_noise(Experiment& experiment) {
  const Noise noise = experiment.mechanism.noise(0, experiment.context);
  experiment.release(0, 1);
  const auto values = experiment.releases[0][0].values();
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / draws;
  double spread = 0;
  double distance = 0;
  for (const double value : values) {
    spread += (value - mean) * (value - mean) / draws;
    distance += std::abs(value - mean) / draws;
  }
  // The standard deviation and the mean distance of each family, at scale 1.
  const std::array<std::array<double, 2>, 4> moments{{{0, 0},
                                                      {1, std::sqrt(2 / std::numbers::pi)},
                                                      {std::numbers::sqrt2, 1},
                                                      {std::numbers::inv_sqrt3, 0.5}}};
  const auto [unit_spread, unit_distance] = moments.at(static_cast<std::size_t>(noise.family));
  const auto near = [&](double seen, double unit) {
    constexpr double largest_relative_error = 1.12;  // of one draw: Laplace's standard deviation
    const double stated = unit * noise.scale;
    return std::abs(seen - stated) <= stated * errors * largest_relative_error / std::sqrt(draws);
  };
  require(near(std::sqrt(spread), unit_spread) && near(distance, unit_distance),
          fmt::format("its noise is not of the stated family and scale: the standard deviation is "
                      "{:.4g} for a stated {:.4g}, and the mean distance {:.4g} for {:.4g}",
                      std::sqrt(spread), unit_spread * noise.scale, distance,
                      unit_distance * noise.scale));
}

void check_event(const Claim& claim, double first, double second) {
  const double high = std::max(first, second);
  const double low = std::min(first, second);
  const double least = high - allowance(high, draws);
  const double most = low + allowance(low + allowance(low, draws), draws);
  require(least <= (std::exp(claim.epsilon) * most) + claim.delta,
          fmt::format("an event has frequencies {:.4f} and {:.4f} for two neighbours, which "
                      "epsilon {:.4g} and delta {:.4g} rule out",
                      high, low, claim.epsilon, claim.delta));
}

// Tries tails, and stretches between two quantiles, of one column of the release.
void check_events(const Claim& claim, const ColumnView& first, const ColumnView& second) {
  std::array sorted{std::vector(first.values().begin(), first.values().end()),
                    std::vector(second.values().begin(), second.values().end())};
  std::vector<double> cuts{-HUGE_VAL, HUGE_VAL};
  for (std::vector<double>& values : sorted) {
    std::ranges::sort(values);
    for (const std::size_t percent : {0, 1, 5, 15, 30, 50, 70, 85, 95, 99}) {
      cuts.push_back(values[percent * draws / 100]);
    }
  }
  for (const double low : cuts) {
    for (const double high : cuts) {
      const auto share = [&](const std::vector<double>& values) {
        const auto count =
            std::ranges::upper_bound(values, high) - std::ranges::upper_bound(values, low);
        return static_cast<double>(count) / draws;
      };
      if (low < high) check_event(claim, share(sorted[0]), share(sorted[1]));
    }
  }
}

void test_privacy(Experiment& experiment) {
  constexpr double far = 1e6;
  const Claim claim = experiment.mechanism.claim(experiment.context);
  require(claim.epsilon >= 0 && claim.delta >= 0 && claim.delta < 1,
          "its claim has no valid epsilon and delta");
  const bool any = claim.neighbours == Claim::Neighbours::any;
  require(any || claim.sensitivity > 0, "its claim has no positive sensitivity");
  if (experiment.pair[0].categorical()) {
    if (!any) throw Skipped("categories have no distance");
    experiment.release(0, 1);
  } else {
    experiment.release(any ? -far : 0, any ? far : claim.sensitivity);
  }
  const auto& [first, second] = experiment.releases;
  require(first.columns() == second.columns(), "the number of its columns depends on the data");
  for (std::size_t k = 0; k < first.columns(); ++k) check_events(claim, first[k], second[k]);
  if (claim.delta > 0 || !experiment.mechanism.has(LEAKLAB_ABILITY_DENSITY)) return;
  for (const Frame& release : experiment.releases) {
    constexpr double rounding = 1e-6;
    const std::vector<double> logs = experiment.log_densities(release);
    double loss = 0;
    for (std::size_t i = 0; i < draws; ++i) {
      loss = std::max(loss, std::abs(logs[2 * i] - logs[(2 * i) + 1]));
    }
    require(loss <= claim.epsilon + rounding,
            fmt::format("its own density gives a privacy loss of {:.4g}, above epsilon {:.4g}",
                        loss, claim.epsilon));
  }
}

}  // namespace

bool check_density(Trial& trial) {
  return on_each_shape(trial, LEAKLAB_ABILITY_DENSITY, &test_density);
}

bool check_noise(Trial& trial) {
  return on_each_shape(trial, LEAKLAB_ABILITY_ADDITIVE, &test_noise);
}

bool check_privacy(Trial& trial) {
  return on_each_shape(trial, LEAKLAB_ABILITY_PRIVACY, &test_privacy);
}

bool check_state(Trial& trial) {
  Context context = trial.context(seed);
  const Mechanism loaded{trial.make(context)};
  if (!loaded.has(LEAKLAB_ABILITY_STATE)) return false;
  const Sample sample = trial.sample({trial.accepted().front()});
  const Mechanism fitted = trial.ready(sample, context);
  loaded.prepare(sample.data, context);
  loaded.load(fitted.save(context), context);
  const auto released = [&](const Mechanism& mechanism) {
    Context applying = trial.context(seed);
    return numbers_of(mechanism.apply(sample.data, applying));
  };
  require(released(fitted) == released(loaded), "a fit that is saved and loaded acts differently");
  try {
    loaded.load("no saved fit", context);
  } catch (const std::runtime_error&) {
    return true;
  }
  throw Broken("it loads bytes that are no saved fit");
}

}  // namespace leaklab::conformance
