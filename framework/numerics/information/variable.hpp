// A column in the forms that methods read: standardised, ranked and as normal scores.
#pragma once

#include <cstddef>
#include <cstdint>
#include <leaklab/blocks.hpp>
#include <leaklab/frame.hpp>
#include <span>
#include <string>
#include <vector>

namespace leaklab::information {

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

// The share of rows whose value has one witness. All the rows of a block are one.
double singleton_share(const Levels& levels, const Blocks& blocks = {});

// Whether almost every row lies in a cell of the two sides' table with several other witnesses.
bool is_well_filled(const Levels& a, const Levels& b, const Blocks& blocks = {});

inline constexpr std::size_t kMostClasses = 64;

// Whether the levels are few enough to be predicted as classes.
bool is_label(const Levels& levels, const Blocks& blocks);

// What a side cannot reveal more than: its entropy if it is discrete, and otherwise infinity.
double ceiling_of(const Levels& side, const Blocks& blocks);

struct Variable {
  // `untied` may hold the ascending normal scores of as many distinct values, which saves time.
  Variable(std::string column_name, std::span<const double> column, bool unordered,
           std::span<const double> untied = {});

  [[nodiscard]] std::size_t rows() const { return levels.rows(); }
  // A few chance ties, as rounding gives, do not count.
  [[nodiscard]] bool continuous() const { return !categorical && largest_tie <= 1 + rows() / 200; }
  // The correlation of the values with their normal scores.
  [[nodiscard]] double normality() const;
  // Whether the values are usable as they are, and not ruled by a few outliers.
  [[nodiscard]] bool tame() const { return normality() > 0.7; }
  // Whether they have a density of their own, which is not that of their scores.
  [[nodiscard]] bool measured() const { return continuous() && tame() && normality() < 1 - 1e-9; }

  std::string name;
  Levels levels;
  bool categorical;  // true of any column with two values, whose order says nothing
  std::size_t largest_tie;
  std::vector<double> values;
  std::vector<double> scores;
};

using Columns = std::vector<const Variable*>;

Columns columns_of(const std::vector<Variable>& variables);

bool is_one_number(const Columns& side);

// The distinct rows of several columns.
Levels joint_levels(const Columns& columns);

// The columns, to hand to another estimator.
Frame frame_of(const Columns& columns);

}  // namespace leaklab::information
