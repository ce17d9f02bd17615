// Tests what a mechanism states about itself against what it does. Each comparison allows six
// standard errors, so a true statement fails about once in a million checks.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <leaklab/abilities.hpp>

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

// A mechanism's density alone. dp_audit would set aside that of a mechanism that also decodes.
struct StatedDensity {
  Mechanism mechanism;

  void log_density(FrameView data, FrameView release, std::span<double> out,
                   Context& context) const {
    mechanism.log_density(data, release, out, context);
  }
};

// What the measure dp_audit reports of the two releases.
Recorder audit(const Experiment& experiment, double delta) {
  constexpr double risk = 1e-6 / 3;  // of a false alarm on one shape, of three at most
  const auto& [first, second] = experiment.releases;
  require(first.columns() == second.columns(), "the number of its columns depends on the data");
  Frame release;
  for (std::size_t k = 0; k < first.columns(); ++k) {
    require(first[k].categorical() == second[k].categorical(), "a type depends on the data");
    const Frame& richer = first[k].level_count() < second[k].level_count() ? second : first;
    const auto values = release.builder().add_like(richer[k], 2 * draws);
    std::ranges::copy(second[k].values(), std::ranges::copy(first[k].values(), values.begin()).out);
  }
  std::vector<std::size_t> sides(draws, 0);
  sides.resize(2 * draws, 1);
  const Frame data = take_rows(experiment.pair, sides);
  Cell cell{.secret = data.view().slice_columns(0, 1), .data = data, .release = release};
  if (delta == 0 && experiment.mechanism.has(LEAKLAB_ABILITY_DENSITY)) {
    cell.mechanism = make_object<Mechanism>(std::make_unique<StatedDensity>(experiment.mechanism));
  }
  Recorder reports;
  Context context = experiment.context.part(reports, experiment.context.random().fork());
  try {
    create<Measure>("dp_audit", {{"delta", delta}, {"confidence", 1 - risk}}, context)
        .measure(cell, context);
  } catch (const Skipped& reason) {  // not the mechanism declining, so no reason to pass
    throw std::runtime_error(std::string("its claim cannot be tested: ") + reason.what());
  }
  return reports;
}

void test_privacy(Experiment& experiment) {
  constexpr double far = 1e6;
  constexpr double rounding = 1e-6;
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
  const Recorder reports = audit(experiment, claim.delta);
  for (const Metric& found : reports.metrics) {
    const bool sampled = found.name == "epsilon_lower";
    if (!sampled && found.name != "epsilon_exact") continue;
    require(found.value <= claim.epsilon + rounding,
            fmt::format(
                "{} gives a privacy loss of {:.4g} at delta {:.4g}, above epsilon {:.4g}",
                sampled ? fmt::format("an {},", fmt::join(reports.notes, "; ")) : "its own density",
                found.value, claim.delta, claim.epsilon));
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
