// Estimates I(A;B) with no tuning. It asks the estimators that suit the data (candidates.cpp) for
// each row's term, and scores each fifth of the rows with the one that did best on the other four.
// A simpler candidate is kept unless a later one beats it clearly, so none wins by luck.
//
// It reads low where no candidate finds the structure. The interval allows for the bias that was
// measured on known laws, and its upper end is open where the rows are too few to say.
#include <fmt/format.h>

#include <leaklab/plugin.hpp>

#include <algorithm>

#include "arrangement.hpp"
#include "candidates.hpp"
#include "information/lines.hpp"
#include "residuals.hpp"

namespace leaklab::information {
namespace {

constexpr double kMostBlurred = 0.3;  // nats

// Two continuous columns in the same or the opposite order.
bool ranks_agree(const Variable& a, const Variable& b) {
  if (!a.continuous() || !b.continuous() || a.rows() < 12) return false;
  const auto mirrored = [&](std::size_t left, std::size_t right) {
    return left + right + 1 == a.levels.size();
  };
  return a.levels.of_row == b.levels.of_row ||
         std::ranges::equal(a.levels.of_row, b.levels.of_row, mirrored);
}

// Opens the upper end where no candidate could see what there is.
void note_blind_spots(const Problem& problem, Finding& found) {
  for (const Variable* column : problem.both()) {
    if (column->categorical && singleton_share(column->levels, problem.blocks()) > 0.1) {
      found.leave_open(fmt::format(
          "many categories of \"{}\" occur only {}, and what they reveal cannot be seen",
          column->name, problem.blocks().empty() ? "once" : "in one group or stretch"));
    }
  }
  for (const Variable* a : problem.a) {
    for (const Variable* b : problem.b) {
      if (!ranks_agree(*a, *b)) continue;
      found.leave_open(fmt::format(
          "\"{}\" and \"{}\" put the rows in one order, so the information may be infinite",
          a->name, b->name));
      return;
    }
  }
}

// Whichever candidate won, weak correlations among all the columns could hide this much.
void allow_for_weak_links(const Problem& problem, Finding& found) {
  const double weights = real(owners_of(problem.a).size() * owners_of(problem.b).size());
  found.shortfall =
      std::max(found.shortfall, 2 * (null_spread(weights, problem.rows()) - found.noise));
}

Rows rows_of(const Arrangement& input, std::size_t most, Context& context) {
  need_rows("auto", input.rows.size(), kLeastRows);
  Rows rows = drawn_rows(input.rows.size(), context.blocks().of_rows(input.rows), most, context);
  for (std::size_t& row : rows) row = input.rows[row];
  return rows;
}

Finding best_of(const std::vector<Finding>& findings, const Problem& problem) {
  if (findings.empty())
    throw Skipped("none of auto's candidates suits these rows, or is installed");
  Finding chosen = choose(findings, *problem.folds);
  if (findings.size() > 1) allow_for_weak_links(problem, chosen);
  note_blind_spots(problem, chosen);
  return chosen;
}

std::string account_of(const Finding& chosen, const std::vector<Finding>& findings) {
  std::string text = "auto used: " + chosen.method;
  const char* lead = "; it also tried:";
  for (const Finding& other : findings) {
    if (other.method == chosen.method) continue;
    text +=
        fmt::format("{} {} ({:.4f} nats)", std::exchange(lead, ";"), other.method, other.value());
  }
  return text;
}

class Auto {
 public:
  static constexpr auto name = "auto";
  static constexpr auto summary = "Chooses among other estimators from the data, and says which";
  static GapTreatment gap_treatment() { return GapTreatment::marked; }
  static bool takes_blocks() { return true; }

  void declare(Parameters& parameters) {
    options_.declare(parameters, "; two columns, or a well-filled table, keep all");
    parameters.add("candidates", allowed_, "The estimators that it may ask")
        .one_of(candidate_names());
  }

  Estimate estimate(FrameView a, FrameView b, Context& context) const {
    if (!columns::check_inputs(a, b, {}, context)) return columns::no_information(options_.basic);
    const Arrangement input(a, b, context);
    const Drawn drawn(input.a, input.b, {}, rows_of(input, most_rows(input), context), options_,
                      context);
    const std::vector<Finding> findings =
        findings_of(drawn.problem(), context.random().bits(), context);
    const Finding chosen = best_of(findings, drawn.problem());
    // An estimator that asks for the terms gives the account itself.
    context.note(options_.pointwise ? chosen.method : account_of(chosen, findings));
    return drawn.report(chosen, options_, context);
  }

  // I(A,C;B) - I(C;B), row by row, so that what the two share cancels in the interval too.
  Estimate estimate_given(FrameView a, FrameView b, FrameView given, Context& context) const {
    // Within equal values of a label there is nothing to subtract, so those are left to the host.
    for (const ColumnView column : given) {
      if (is_label(levels_of(column.values()), context.blocks())) return {};
    }
    if (!columns::check_inputs(a, b, given, context))
      return columns::no_information(options_.basic);
    const Arrangement input(side_by_side(a, given), b, context);
    const Drawn drawn(a, b, given, rows_of(input, options_.max_rows, context), options_, context);
    const Finding found = finding_given(drawn.problem(), drawn.given(), context);
    context.note("auto used: " + found.method);
    return drawn.report(found, options_, context);
  }

 private:
  Finding finding_given(const Problem& problem, const Columns& given, Context& context) const {
    if (std::optional<Finding> nothing = given_identifier(given)) return *nothing;
    const std::optional<Residuals> left = residuals_of(problem, given, context);
    if (!left) return difference(problem, given, context);
    if (left->a.empty() || left->b.empty()) {
      return {.method = "a straight fit, by which the given columns settle a side",
              .terms = Terms(problem.rows())};
    }
    Finding found =
        difference({columns_of(left->a), columns_of(left->b), problem.folds}, given, context);
    found.method += "; on what those leave of each side";
    // A correlation r holds about r² / 2 nats, and may be off by the shared error.
    const double correlation = std::sqrt(2 * std::clamp(found.value(), 0.0, 0.5));
    found.noise = std::hypot(found.noise, left->shared_error * correlation / 2);
    // The fits' errors blur a close bond, which is then better seen in the sides as they came.
    const double squared = -std::expm1(-2 * std::max(found.value(), 0.0));
    const double blurred = pair_information(std::min(squared / (1 - left->largest_error), 1.0)) -
                           pair_information(squared);
    found.shortfall += std::max(0.0, blurred);
    if (!(blurred > kMostBlurred)) return found;
    Finding plain = difference(problem, given, context);
    return plain.value() > found.value() ? plain : found;
  }

  Finding difference(Problem with, const Columns& given, Context& context) const {
    const Problem without{given, with.b, with.folds};
    with.a.insert(with.a.end(), given.begin(), given.end());
    const std::uint64_t seed = context.random().bits();
    const Finding whole = best_of(findings_of(with, seed, context), with);
    const Finding known = given.empty() ? Finding{.terms = Terms(with.rows())}
                                        : best_of(findings_of(without, seed, context), without);
    Finding rest = whole.beyond(known);
    rest.method = whole.method + "; less, for the given columns: " + known.method;
    return rest;
  }

  std::vector<Finding> findings_of(const Problem& problem, std::uint64_t seed,
                                   Context& context) const {
    const Frame a = frame_of(problem.a);
    const Frame b = frame_of(problem.b);
    return candidate_findings(allowed_, problem, {a, b, problem.blocks(), seed}, options_.max_rows,
                              context);
  }

  // Two columns, and tables that counts settle, are quick at any length.
  [[nodiscard]] std::size_t most_rows(const Arrangement& input) const {
    const std::size_t rows = input.rows.size();
    if (rows <= options_.max_rows || input.a.columns() + input.b.columns() == 2) return rows;
    const auto levels = [&](FrameView side) {
      Levels joint{std::vector<std::uint32_t>(rows), {rows}};
      for (const ColumnView column : side) {
        if (joint.size() < rows) joint = crossed(joint, levels_of(at(column.values(), input.rows)));
      }
      return joint;
    };
    return is_well_filled(levels(input.a), levels(input.b)) ? rows : options_.max_rows;
  }

  Options options_;
  std::vector<std::string> allowed_ = candidate_names();
};

}  // namespace
}  // namespace leaklab::information

LEAKLAB_ESTIMATOR(leaklab::information::Auto)
