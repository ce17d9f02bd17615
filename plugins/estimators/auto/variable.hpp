// A column in the forms that the candidates read: standardised, ranked and as normal scores.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace leaklab::automatic {

// Each row's place among the distinct values, and how many rows share each place.
struct Levels {
  std::vector<std::uint32_t> of_row;
  std::vector<std::size_t> counts;

  [[nodiscard]] std::size_t rows() const { return of_row.size(); }
  [[nodiscard]] std::size_t size() const { return counts.size(); }

  // For each row, the value of its level.
  template <class ValueOf>
  [[nodiscard]] std::vector<double> by_row(ValueOf value_of) const {
    std::vector<double> values(rows());
    for (std::size_t row = 0; row < rows(); ++row) values[row] = value_of(of_row[row]);
    return values;
  }
};

Levels levels_of(std::span<const double> values);

// The distinct pairs of levels.
Levels crossed(const Levels& first, const Levels& second);

// The share of rows below each level, counting half of its own.
std::vector<double> mid_ranks(const Levels& levels);

// Merges neighbouring levels into at most `count` bins of about equal mass.
Levels binned(const Levels& levels, std::size_t count);

// The normal quantile of each row's mid-rank, scaled to mean 0 and variance 1.
std::vector<double> normal_scores(const Levels& levels);

// With the Miller-Madow correction.
double entropy(const Levels& levels);

// The share of rows whose value occurs once.
double singleton_share(const Levels& levels);

struct Variable {
  Variable(std::string column_name, std::span<const double> column, bool unordered);

  [[nodiscard]] std::size_t rows() const { return levels.rows(); }
  // A few chance ties, as rounding gives, do not count.
  [[nodiscard]] bool continuous() const { return !categorical && largest_tie <= 1 + rows() / 200; }

  std::string name;
  Levels levels;
  bool categorical;  // true of any column with two values, whose order says nothing
  std::size_t largest_tie;
  std::vector<double> values;
  std::vector<double> scores;
};

using Columns = std::vector<const Variable*>;

Columns columns_of(const std::vector<Variable>& variables);

// The two sides whose information is wanted.
struct Problem {
  Columns a;
  Columns b;

  [[nodiscard]] std::size_t rows() const { return a.front()->rows(); }
  [[nodiscard]] std::size_t columns() const { return a.size() + b.size(); }
  [[nodiscard]] Columns both() const;
};

// A problem together with its variables, less the constant ones.
class OwnedProblem {
 public:
  OwnedProblem(std::vector<Variable> a, std::vector<Variable> b);

  [[nodiscard]] bool solvable() const { return !a_.empty() && !b_.empty(); }
  [[nodiscard]] Problem view() const { return {columns_of(a_), columns_of(b_)}; }

 private:
  std::vector<Variable> a_;
  std::vector<Variable> b_;
};

// The distinct rows of several columns.
Levels joint_levels(const Columns& columns);

}  // namespace leaklab::automatic
