// What every learner is given, and what it gives back.
#pragma once

#include <leaklab/context.hpp>
#include <span>
#include <vector>

namespace leaklab::learners {

// Rows are shuffled. The first are learnt from, the next choose settings and learners, and the
// last are only scored. The last two parts together are "held out".
struct Split {
  std::size_t training = 0;
  std::size_t validation = 0;
  std::size_t test = 0;

  std::size_t held_out() const { return validation + test; }
  std::size_t rows() const { return training + held_out(); }
};

// Standardised numbers, or the codes of `classes` categories.
struct Variable {
  std::vector<double> values{};
  std::size_t classes = 0;

  bool categorical() const { return classes > 0; }
  std::size_t code(std::size_t row) const { return static_cast<std::size_t>(values[row]); }
};

struct Inputs {
  Split split;
  std::vector<Variable> columns;
};

// What a learner says of one held-out row.
struct Guess {
  double value = 0;     // the likeliest class, or the expected number
  double loss = 0;      // -ln of the probability given to the true class, or the squared error
  double positive = 0;  // the probability given to class 1
};

using Guesses = std::vector<Guess>;

// The classes' shares of the training rows, with half a row added to each; or the mean.
std::vector<double> prior_of(const Variable& label, const Split& split);

// Linear models and trees give scores: the number itself, the log odds of class 1 of two, or a log
// probability for each of more classes, up to a constant.
std::size_t score_count(const Variable& label);
std::vector<double> prior_scores(const Variable& label, const Split& split);

// Sets `expected` to the number or to the probability that each score stands for.
Guess guess_from(std::span<const double> scores, const Variable& label, std::size_t row,
                 std::span<double> expected);

// What `expected[score]` should have been on that row.
inline double observed(const Variable& label, std::size_t row, std::size_t score) {
  if (label.classes <= 2) return label.values[row];
  return label.code(row) == score ? 1 : 0;
}

double validation_loss(const Guesses& guesses, const Split& split);

}  // namespace leaklab::learners
