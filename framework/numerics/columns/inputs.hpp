// What every estimator does before its own mathematics: two shared parameters, the checks of its
// input, and the preprocessing.
#pragma once

#include <leaklab/context.hpp>
#include <leaklab/parameters.hpp>
#include <string>

#include "columns/column.hpp"

namespace leaklab::columns {

struct Options {
  std::string preprocess = "standard";
  bool interval = true;

  void declare(Parameters& parameters);
};

// One side of an estimate, without its constant columns.
struct Variable {
  Table numeric;  // integer and continuous columns alike, preprocessed
  Views codes;    // categorical columns, borrowed from the frame
};

// Under "standard", warns of a column whose outliers squash all its other values together.
Variable prepare(FrameView frame, const std::string& preprocess, const Context& context);

// The numeric columns, then the indicator columns of each category.
Table with_indicators(Variable variable);

// How many columns with_indicators would give. An identifier gives one for every row.
std::size_t width_with_indicators(const Variable& variable);

// Estimators take rows for independent draws, and a row's twin looks like evidence of dependence.
// Coarse columns repeat by nature, so equal rows alone prove nothing. This is true when every row
// occurs a multiple of some number of times, or when many rows repeat although some column is so
// fine that it hardly repeats otherwise. Long tables are judged by a sample of their distinct rows.
bool has_copied_rows(const Views& table);

// The same of a frame with gap marks, unless a category such as a town explains the repeats.
bool seems_copied(FrameView frame);

// Warns of constant columns and of duplicated rows, and throws Skipped for fewer than two rows.
// False means that all of `a` or all of `b` is constant, so that the information is exactly 0.
[[nodiscard]] bool check_inputs(FrameView a, FrameView b, FrameView given, const Context& context);

// The estimate to give when check_inputs is false.
Estimate no_information(const Options& options);

}  // namespace leaklab::columns
