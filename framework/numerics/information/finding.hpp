// A method's answer, row by row, and how it becomes an estimate with an interval that allows for
// bias.
#pragma once

#include <leaklab/context.hpp>
#include <optional>
#include <string>

#include "information/problem.hpp"

namespace leaklab::information {

// All in nats.
struct Finding {
  std::string method{};
  Terms terms{};           // NaN for a row that was not scored
  double correction = 0;   // added to their mean, for what learning from these rows has cost
  double noise = 0;        // the method's own error, apart from the spread of the terms
  double least_error = 0;  // a floor under their standard error
  double shortfall = 0;    // how much more may have been missed; infinite if there is no telling
  std::vector<std::string> warnings{};

  [[nodiscard]] double value() const;

  // Gives each row that was not scored the mean term.
  void fill_in();

  // For terms from unseen rows. A well-tuned learner falls short of the truth there by about as
  // much as it flatters its own rows (Watanabe 2010), so half that gap is what it has `lost`. The
  // value takes this as far as the terms show a dependence; the rest widens the interval.
  void regain(double lost, const Blocks& blocks);

  // The same for a density ratio, from its mean on the rows that it saw. If that is the lower, the
  // margins fit unseen rows badly, which is no information.
  void regain_ratio(double flattered, const Blocks& blocks);

  // What this adds to a finding on fewer of its columns.
  [[nodiscard]] Finding beyond(const Finding& known) const;

  // Information is never negative, so a value far below 0 shows only that a model has failed. It
  // becomes 0, with an open end and next to no say among other findings.
  void drop_if_below(double least);

  // The rows are too few to show more, for this reason.
  void leave_open(std::string reason);
};

// Given an identifier, no two rows can be compared. None if no given column is one.
std::optional<Finding> given_identifier(const Columns& given);

// Scores each fold with the finding that did best on the other folds. An earlier finding stands
// for a simpler method, and is kept unless a later one beats it by a standard error. If none
// stands clear of its noise there is nothing to choose by, and each counts by one over its noise.
Finding choose(std::span<const Finding> findings, const Folds& folds);

// Whether `challenger` is worth finishing, by the rows that it has scored.
bool shows_promise(const Finding& challenger, const Finding& holder);

// The information is at most `ceiling`, give or take its sampling error, and never above `most`.
Estimate estimate_of(const Finding& finding, const Blocks& blocks, double ceiling,
                     double most = HUGE_VAL);

}  // namespace leaklab::information
