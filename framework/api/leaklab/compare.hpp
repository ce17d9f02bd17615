// Results summed up over their repeats, and set side by side.
#pragma once

#include <leaklab/results.hpp>

namespace leaklab {

struct CompareRequest {
  std::vector<std::string> where{};  // conditions such as "method=ksg,auto" or "source.rho>=0.6"
  std::vector<std::string> by{};     // a row for each value of these columns, pooling the rest
  bool every_row = false;            // one row for each metric of each method, however many
  std::optional<std::string> utility{};  // the metric that ranks the frontier, highest first
  std::optional<std::string> loss{};     // or lowest first
  std::vector<double> budgets{};         // the leakages at which to show the frontier
  std::optional<std::string> against{};  // paired differences from this method or mechanism
  std::optional<Results> baseline{};     // earlier results, to see if an estimator got worse
  std::optional<double> tolerance{};     // growth of its error that is allowed; 0.001 nats
  bool spread = false;  // a row for each task and a column for each method, as mean ± spread
};

// One metric of one method, over the repeats that share a source, a size and a mechanism.
struct Summary {
  // A name is the label, and the parameters that tell its points apart.
  std::string source;
  std::size_t samples = 0;
  std::string mechanism;
  std::string method;
  std::string metric;
  std::string unit;

  std::vector<std::pair<const CellResult*, const Row*>> repeats;
  std::size_t planned = 0;  // the most repeats that any method has of this task
  std::size_t ok = 0;       // the numbers below are over those repeats
  double mean = unknown;
  double spread = unknown;  // the standard deviation
  double low = unknown;     // the means of the intervals' ends
  double high = unknown;
  Interval interval = Interval::none;
  Evidence evidence;  // what all repeats have at the least
  double truth = unknown;
  double bias = unknown;
  double rmse = unknown;
  double seconds = unknown;

  const CellResult& first_cell() const { return *repeats.front().first; }
  bool is_information() const { return metric == "leakage" || metric == "utility"; }
  // What an estimator or a fit reports on the side has a dot in its name.
  bool is_aside() const { return metric.find('.') != std::string::npos; }
  LEAKLAB_EXPORT bool consistent_with_zero() const;
  std::size_t missing() const { return planned - ok; }
  Estimate figure() const { return {mean, low, high, interval, Side::none, evidence}; }

  // The worst that tuning said in any repeat.
  LEAKLAB_EXPORT std::optional<Verdict> verdict() const;
  // The settings of its repeats.
  LEAKLAB_EXPORT std::string tuned() const;
};

struct Table {
  // What is shown in one place, with the numbers behind it.
  struct Item {
    Item(std::string shown = "", double number = unknown) : text(std::move(shown)), value(number) {}
    Item(const char* shown) : text(shown) {}

    std::string text;
    double value = unknown;
    double low = unknown;  // of an interval
    double high = unknown;
    bool near_zero = false;   // the text has a mark that says so
    double spread = unknown;  // if the text shows it beside the value
  };

  std::string title{};
  std::vector<std::string> header{};
  std::size_t key_columns = 1;  // the first ones name a row; the rest hold numbers
  std::vector<std::vector<Item>> rows{};
  std::vector<std::string> notes{};
  Fields constants{};              // columns of one value, which stand in the title
  bool without_mechanism = false;  // so that the title calls leakage mutual information

  // Adds a note, unless the table has it.
  LEAKLAB_EXPORT void note(std::string text);

  // Sets `without_mechanism`, and rewords the title.
  LEAKLAB_EXPORT void mark_without_mechanism();

  // The title without the constants.
  LEAKLAB_EXPORT std::string name() const;

  // Drops empty columns, and moves those of the first `movable` that hold one value to the title.
  LEAKLAB_EXPORT void compact(std::size_t movable);
};

// The mechanisms of one source at one size, as a budget of leakage chooses among them.
struct Frontier {
  struct Point {
    std::string mechanism;
    const CellResult* cell = nullptr;  // the one that `release` can take
    Estimate figure{};                 // what stands behind `leakage`
    double leakage = unknown;          // an upper bound, or else the largest estimate
    double utility = unknown;
    bool utility_is_mean = false;  // over several repeats
    std::string uselessness{};     // what shows that its I(X;Y) is of no use, if anything does
    bool missed_budget = false;    // its own
    // Of the mechanism's repeats, of which `cell` is in one.
    std::size_t tuned_repeats = 0;
    std::size_t missed_repeats = 0;

    // With the cell's own tuned setting.
    LEAKLAB_EXPORT std::string name() const;
  };

  std::string source;
  std::size_t samples = 0;
  std::string metric;  // of utility
  std::string method;  // that gave it
  bool lower_is_better = false;
  std::vector<Point> points{};
  // Places in `points`, by rising leakage. Each is the best from its leakage up to the next one's.
  std::vector<std::size_t> efficient{};
  std::vector<double> budgets{};  // those asked for, or else the mechanisms' own

  // Null if none fits.
  LEAKLAB_EXPORT const Point* best_within(double budget) const;
};

// One estimator on all tasks that have a truth.
struct Accuracy {
  std::string metric;
  std::string unit;
  std::string method;
  std::size_t tasks = 0;     // that any estimator was given
  std::size_t answered = 0;  // the numbers below are over those
  std::size_t solved = 0;
  std::size_t missing_repeats = 0;
  double rmse = unknown;
  double seconds = unknown;
  std::size_t worst = 0;  // the place among the summaries of its task with the largest error
};

struct Comparison {
  std::shared_ptr<const Results> results =
      std::make_shared<Results>();  // the cells that the summaries point to
  std::vector<Summary> summaries{};
  std::vector<Table> tables{};  // the results' caveats are not among them
  bool worse = false;           // than the baseline
  // These two are empty under `against` and `baseline`.
  std::vector<Frontier> frontiers{};
  // The best first: by most tasks answered, fewest repeats missing, most solved and least RMSE.
  std::vector<Accuracy> ranking{};
};

}  // namespace leaklab
