// Pits a linear model, nearest neighbours, boosted trees and the guess that ignores its input
// against each other. The winner is chosen on validation rows and scored on yet other rows.
#pragma once

#include <leaklab/parameters.hpp>
#include <optional>

#include "learners/boosting.hpp"
#include "learners/nearest.hpp"

namespace leaklab::learners {

struct Options {
  std::string learner = "best";
  std::size_t max_rows = 100000;

  void declare(Parameters& parameters);
};

// How one guesser did on each test row.
struct Performance {
  std::vector<double> correct{};   // of a class: 1 or 0
  std::vector<double> squared{};   // of a number: the squared error, in units of its variance
  std::vector<double> log_loss{};  // a number is given a normal law, with its validation error
  std::vector<double> positive{};  // of two classes: the probability given to the second
};

struct Result {
  std::string name;     // of the columns guessed
  std::size_t classes;  // 0 for a number
  double spread;        // of a number: its standard deviation
  std::vector<double> truth;
  std::string winner;      // by log loss; `best.correct` is that of the most accurate
  double validation_gain;  // in log loss, over the blind guess
  Performance best;
  Performance blind;
  Blocks blocks;  // of the test rows
};

// Whether these columns are guessed as one class, and not as a number.
bool is_class(FrameView label);

class Contest {
 public:
  // Throws Skipped if there are too few rows to split. No block is split.
  Contest(FrameView inputs, const Blocks& blocks, Options options, Context& context);

  // Guesses one numeric column, or any columns taken together as one class. A column with one or
  // two values is a class, whatever its type.
  Result run(FrameView label) const;

  // The columns that are classes together, then each other column.
  std::vector<Result> run_all(FrameView labels) const;

 private:
  bool enters(std::string_view learner) const;

  Options options_;
  const Context& context_;
  std::vector<std::size_t> order_;
  Blocks tested_;
  Inputs inputs_;
  std::optional<Nearest> nearest_;
  std::optional<Bins> bins_;
};

// Like `run_all`, but a gap is no label: a column with gaps is guessed on its known rows. The
// blocks are the context's.
std::vector<Result> guess_known(FrameView inputs, FrameView labels, const Options& options,
                                Context& context);

}  // namespace leaklab::learners
