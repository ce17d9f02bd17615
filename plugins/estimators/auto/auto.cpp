// Estimates I(A;B) with no tuning: it tries the methods that suit the data and answers with the
// largest value that stands clear of that method's noise (portfolio.cpp). The methods are counts,
// Gaussian and Student density ratios, `ksg`, a local curve fit, a cross-fitted network critic, and
// sums of these over independent groups of columns or over strata of rows.
//
// It reads low where no method finds the structure: intricate dependence among many columns, or
// few rows. It can read high if groups of columns are independent in pairs but not jointly. The
// interval shows sampling spread, and is blind to both.
#include <fmt/format.h>

#include <algorithm>
#include <leaklab/plugin.hpp>

#include "arrangement.hpp"
#include "columns/inputs.hpp"
#include "methods.hpp"
#include "numerics.hpp"

namespace leaklab::automatic {
namespace {

constexpr std::size_t kLeastRows = 10;
constexpr std::size_t kRowsPerColumn = 20;

// Two continuous columns in the same or the opposite order.
bool ranks_agree(const Variable& a, const Variable& b) {
  if (!a.continuous() || !b.continuous() || a.rows() < 12) return false;
  const auto mirrored = [&](std::size_t left, std::size_t right) {
    return left + right + 1 == a.levels.size();
  };
  return a.levels.of_row == b.levels.of_row ||
         std::ranges::equal(a.levels.of_row, b.levels.of_row, mirrored);
}

// Tells whether the information may be infinite.
bool warn_about(const Problem& problem, Context& context) {
  if (problem.rows() < kRowsPerColumn * problem.columns()) {
    context.warn(fmt::format("too few rows ({}) for {} columns; dependence can go unseen",
                             problem.rows(), problem.columns()));
  }
  for (const Variable* column : problem.both()) {
    if (column->categorical && singleton_share(column->levels) > 0.1) {
      context.warn(fmt::format(
          "many categories of \"{}\" occur only once, and what they reveal cannot be seen",
          column->name));
    }
  }
  for (const Variable* a : problem.a) {
    for (const Variable* b : problem.b) {
      if (!ranks_agree(*a, *b)) continue;
      context.warn(fmt::format(
          "\"{}\" and \"{}\" put the rows in one order, so the information may be infinite",
          a->name, b->name));
      return true;
    }
  }
  return false;
}

std::string account_of(const std::vector<Candidate>& ranked) {
  std::string text = "auto used: " + ranked.front().method;
  for (std::size_t i = 1; i < ranked.size(); ++i) {
    text += fmt::format("{} {} ({:.4f} nats)", i == 1 ? "; it also tried:" : ";", ranked[i].method,
                        ranked[i].value);
  }
  return text;
}

// A discrete side cannot reveal more than its entropy.
double ceiling_of(const Levels& side) {
  return singleton_share(side) < 0.01 ? entropy(side) : std::numeric_limits<double>::infinity();
}

class Auto {
 public:
  static constexpr auto name = "auto";
  static constexpr auto summary = "Chooses among several methods from the data, and says which";
  static GapTreatment gap_treatment() { return GapTreatment::marked; }

  void declare(Parameters& parameters) {
    parameters
        .add("preprocess", options_.preprocess, "Has no effect: values and ranks are both tried")
        .one_of({"standard", "rank", "none"});
    parameters.add("interval", options_.interval, "Give a 95% interval");
    parameters
        .add("max_rows", max_rows_,
             "With over two columns, a random sample of this many rows is used, unless counts do")
        .at_least(100);
  }

  Estimate estimate(FrameView a, FrameView b, Context& context) const {
    if (!columns::check_inputs(a, b, {}, context)) return columns::no_information(options_);
    const Arrangement input(a, b, context);
    if (input.rows() < kLeastRows) {
      throw Skipped(fmt::format("auto needs at least {} rows, not {}", kLeastRows, input.rows()));
    }
    const auto [a_levels, b_levels] = input.side_levels();
    const double ceiling = std::min(ceiling_of(a_levels), ceiling_of(b_levels));
    if (MaybeCandidate counts = dense_counts(a_levels, b_levels)) {
      return report({*counts}, input.rows(), ceiling, context);
    }

    const std::size_t rows = input.columns() > 2 ? std::min(input.rows(), max_rows_) : input.rows();
    if (rows < input.rows()) {
      context.note(
          fmt::format("auto drew {} of the {} rows; max_rows sets how many", rows, input.rows()));
    }
    const OwnedProblem sample = input.sample(rows);
    if (!sample.solvable()) {
      throw Skipped("one side is constant in the rows that were drawn; raise max_rows");
    }
    const bool unbounded = warn_about(sample.view(), context);
    Estimate result = report(ranked_candidates(sample.view(), context), rows, ceiling, context);
    if (unbounded) return {.value = result.value, .side = Side::lower};
    return result;
  }

 private:
  Estimate report(const std::vector<Candidate>& ranked, std::size_t rows, double ceiling,
                  Context& context) const {
    const Candidate& chosen = ranked.front();
    context.note(account_of(ranked));
    for (const std::string& warning : chosen.warnings) context.warn(warning);
    Estimate result{.value = std::min(chosen.value, ceiling),
                    .side = chosen.lower_bound ? Side::lower : Side::none};
    if (!options_.interval) return result;

    const double margin =
        special::student_quantile(0.975, real(rows - 1)) * chosen.standard_error();
    result.interval = Interval::sampling;
    result.low = std::max(result.value - margin, std::min(result.value, 0.0));
    result.high = std::max(result.value + margin + chosen.shortfall, 0.0);
    // A method that was passed over as too noisy may still be right.
    for (const Candidate& other : ranked) {
      result.high = std::max(result.high, std::min(other.value - 1.5 * other.noise, ceiling));
    }
    return result;
  }

  columns::Options options_;
  std::size_t max_rows_ = 100'000;
};

}  // namespace
}  // namespace leaklab::automatic

LEAKLAB_ESTIMATOR(leaklab::automatic::Auto)
