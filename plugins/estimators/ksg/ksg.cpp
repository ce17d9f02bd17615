// Information from the distances to each row's nearest neighbours, in the maximum norm:
//
//   algorithm 1:  I = ψ(k) + ψ(n) − mean[ψ(n_A + 1) + ψ(n_B + 1)]
//   algorithm 2:  I = ψ(k) − 1/k + ψ(n) − mean[ψ(n_A) + ψ(n_B)]
//
// where n_A and n_B count the rows that are as near in A alone and in B alone (Kraskov, Stögbauer
// and Grassberger 2004). Categories are infinitely far apart, which gives the estimator of Ross
// (2014); row_terms.hpp covers ties. The conditional form is that of Frenzel and Pompe (2007).
//
// It reads low when most columns are irrelevant, under heavy tails unless the columns are ranked,
// and near its ceiling of log(n/k). Duplicated rows make it read high.
//
// Rows of one group or time window are never each other's neighbours: they go into different sets,
// and the estimate is the mean over those.
#include <cmath>
#include <leaklab/plugin.hpp>
#include <numeric>
#include <string>

#include "columns/gaps.hpp"
#include "dependent/thinning.hpp"
#include "information.hpp"
#include "special/special.hpp"
#include "tally/means.hpp"
#include "tally/pointwise.hpp"

namespace leaklab::ksg {
namespace {

constexpr std::size_t most_parts = 10;
constexpr std::size_t least_degrees_of_freedom = 27;

// Even on smooth laws in four columns, KSG's bias can be three quarters of a standard error, and it
// falls only slowly with n. An interval that allows for that much needs 2.40 errors, not 1.96.
constexpr double room_for_bias = 2.40 / 1.96;

// The estimates on the parts of one random division of the rows.
std::vector<double> one_deal(const Sample& sample, Method method, std::size_t parts, Random& random,
                             const neighbours::Workers& workers) {
  std::vector<columns::Row> rows(sample.rows);
  std::iota(rows.begin(), rows.end(), columns::Row{0});
  random.shuffle(rows);
  const std::size_t size = sample.rows / parts;
  std::vector<double> estimates(parts);
  parallel_for(parts, workers.threads, [&](std::size_t part) {
    const Sample hand = subsample(sample, std::span(rows).subspan(part * size, size));
    estimates[part] = information(hand, method, {1, workers.before_chunk}).nats;
  });
  return estimates;
}

struct Subsampling {
  double margin = 0;         // half the width of a 95% interval
  double mean_of_parts = 0;  // the estimate with a part of the rows
};

// The sampling error of KSG. The bootstrap repeats rows, which KSG reads as dependence. So the rows
// are dealt into disjoint parts instead: the variance of the estimate falls as 1/n, and that of the
// whole is that of the parts divided by their number (Holmes and Nemenman 2019).
// Gives nothing if the rows are too few to divide.
std::optional<Subsampling> subsampling(const Sample& sample, Method method, Random& random,
                                       const neighbours::Workers& workers) {
  if (sample.rows < 4 * (method.k + 1)) return std::nullopt;
  // In a part with few rows for each neighbour the estimate is pressed against its ceiling, and
  // varies too little.
  const std::size_t parts = std::clamp<std::size_t>(sample.rows / (50 * method.k), 2, most_parts);
  const std::size_t deals = (least_degrees_of_freedom + parts - 2) / (parts - 1);
  double squares = 0;
  double sum_of_means = 0;
  for (std::size_t deal = 0; deal < deals; ++deal) {
    const std::vector<double> estimates = one_deal(sample, method, parts, random, workers);
    const double mean = tally::mean(estimates);
    for (const double estimate : estimates) squares += (estimate - mean) * (estimate - mean);
    sum_of_means += mean;
  }
  const auto degrees = static_cast<double>(deals * (parts - 1));
  const double error = std::sqrt(squares / degrees / static_cast<double>(parts));
  return Subsampling{room_for_bias * special::student_quantile(0.975, degrees) * error,
                     sum_of_means / static_cast<double>(deals)};
}

// Brings raw columns into the range that the search takes. One power of two for all of them changes
// no comparison.
void shrink_together(Sample& sample) {
  std::vector<std::span<double>> all;
  for (columns::Variable* variable : {&sample.a, &sample.b, &sample.given}) {
    all.insert(all.end(), variable->numeric.begin(), variable->numeric.end());
  }
  double largest = 0;
  for (const auto values : all) {
    for (const double value : values) largest = std::max(largest, std::abs(value));
  }
  for (const auto values : all) {
    for (double& value : values) value = std::ldexp(value, -std::ilogb(largest));
  }
}

// Neighbours are then chosen by the widest column alone, which hides what the others share with it.
void warn_of_scales(const Sample& sample, const Context& context) {
  constexpr double most_ratio = 20;
  std::vector<double> spreads;
  for (const columns::Variable* variable : {&sample.a, &sample.b, &sample.given}) {
    for (const std::vector<double>& values : variable->numeric)
      spreads.push_back(std::sqrt(tally::variance(values)));
  }
  if (spreads.empty() || std::ranges::max(spreads) <= most_ratio * std::ranges::min(spreads))
    return;
  context.warn(
      R"(the columns' scales are very unequal, so ksg reads low; preprocess = "standard" or "rank" evens them)");
}

class Ksg {
 public:
  static constexpr auto name = "ksg";
  static constexpr auto summary = "Nearest neighbours; any law in a few dimensions, ties included";
  static GapTreatment gap_treatment() { return GapTreatment::marked; }
  static bool takes_blocks() { return true; }

  void declare(Parameters& parameters) {
    parameters.add("k", method_.k, "Neighbours of each row; more gives less noise and more bias")
        .at_least(1);
    parameters.add("algorithm", method_.algorithm, "1 counts within squares, 2 within rectangles")
        .at_least(1)
        .at_most(2);
    options_.declare(parameters);
    tally::declare_pointwise(parameters, method_.pointwise);
  }

  Estimate estimate(FrameView a, FrameView b, Context& context) const {
    return estimate_given(a, b, {}, context);
  }

  Estimate estimate_given(FrameView a, FrameView b, FrameView given, Context& context) const {
    if (a.rows() <= method_.k) {
      throw Skipped("ksg needs more rows than k = " + std::to_string(method_.k) + "; there are " +
                    std::to_string(a.rows()));
    }
    if (!columns::check_inputs(a, b, given, context)) return columns::no_information(options_);
    Sample sample{a.rows(), columns::prepare(a, options_.preprocess, context),
                  columns::prepare(b, options_.preprocess, context),
                  columns::prepare(given, options_.preprocess, context)};
    if (options_.preprocess == "none") {
      shrink_together(sample);
      warn_of_scales(sample, context);
    }

    const neighbours::Workers workers{context.threads(), [&] { context.stop_if_cancelled(); }};
    if (!context.blocks().empty()) {
      return in_blocks(sample, side_by_side(side_by_side(a, b), given), workers, context);
    }
    const Information found = information(sample, method_, workers);
    warn_of_limits(sample, sample.rows, found, context);
    if (method_.pointwise) {
      tally::report_pointwise(found.terms, columns::every_place(sample.rows), context);
    }
    if (!options_.interval) return {found.nats};
    const auto parts = subsampling(sample, method_, context.random(), workers);
    if (!parts) {
      context.warn("too few rows for an interval, or for an estimate worth trusting");
      return {found.nats};
    }
    // Where ksg has converged, a part of the rows gives much the same estimate as all of them.
    if (found.nats - parts->mean_of_parts > std::max(0.25, 2 * parts->margin)) {
      context.warn("the estimate still rises with the number of rows, so it may be too low");
    }
    return {found.nats, found.nats - parts->margin, found.nats + parts->margin, Interval::sampling};
  }

 private:
  Estimate in_blocks(const Sample& sample, FrameView frame, const neighbours::Workers& workers,
                     Context& context) const {
    constexpr std::size_t most_sets = 256;
    const dependent::Thinning thinning(context.blocks(), frame, most_sets);
    const std::size_t rows = thinning.sets().front().size();
    if (rows <= method_.k) {
      throw Skipped("ksg needs more rows than k = " + std::to_string(method_.k) + "; only " +
                    std::to_string(rows) + " are far enough apart");
    }
    std::vector<double> values;
    std::vector<double> terms(sample.rows, unknown);
    std::size_t rare_rows = 0;
    for (const auto& set : thinning.sets()) {
      const Information own = thinning.keeps_all()
                                  ? information(sample, method_, workers)
                                  : information(subsample(sample, set), method_, workers);
      if (values.empty()) rare_rows = own.rare_rows;
      values.push_back(own.nats);
      for (std::size_t i = 0; i < own.terms.size(); ++i) {
        terms[thinning.keeps_all() ? i : set[i]] = own.terms[i];
      }
    }
    if (method_.pointwise)
      tally::report_pointwise(terms, columns::every_place(sample.rows), context);
    Estimate estimate{thinning.mean(values)};
    warn_of_limits(sample, rows, {estimate.value, rare_rows}, context);
    if (options_.interval) {
      const auto statistic = [&](dependent::Thinning::Rows set) {
        return information(subsample(sample, set), method_, {1, workers.before_chunk}).nats;
      };
      const double margin = thinning.jackknife(statistic, sample.rows > 20'000 ? 10 : 20,
                                               context.random(), workers.threads);
      estimate = {estimate.value, estimate.value - margin, estimate.value + margin,
                  std::isnan(margin) ? Interval::none : Interval::sampling};
    }
    thinning.qualify(estimate, context);
    return estimate;
  }

  void warn_of_limits(const Sample& sample, std::size_t rows, const Information& found,
                      const Context& context) const {
    const double neighbourhoods = static_cast<double>(rows) / static_cast<double>(method_.k);
    const std::size_t dimensions =
        sample.a.numeric.size() + sample.b.numeric.size() + sample.given.numeric.size();
    // Below three neighbourhoods along each axis, a neighbourhood is no longer local.
    if (neighbourhoods < std::pow(3.0, static_cast<double>(dimensions))) {
      context.warn("too few rows (" + std::to_string(rows) + ") for " + std::to_string(dimensions) +
                   " numeric columns: ksg can be far off, mostly low");
    }
    const double ceiling = std::log(neighbourhoods);
    if (found.nats > std::max(ceiling - 2, ceiling / 2)) {
      context.warn(
          "the estimate is near ksg's ceiling of log(rows / k): the truth may be much higher, or "
          "infinite");
    }
    if (found.rare_rows > rows / 20) {
      context.warn(std::to_string(found.rare_rows) +
                   " rows are in categories too rare to have k neighbours: the estimate misses "
                   "most of what those categories reveal");
    }
    if (method_.algorithm == 2 && !sample.given.numeric.empty()) {
      context.note("algorithm 2 has no form for given numeric columns, so algorithm 1 was used");
    }
  }

  Method method_;
  columns::Options options_;
};

}  // namespace
}  // namespace leaklab::ksg

LEAKLAB_ESTIMATOR(leaklab::ksg::Ksg)
