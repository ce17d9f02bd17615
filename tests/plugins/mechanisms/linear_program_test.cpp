#include <gtest/gtest.h>

#include <leaklab/random.hpp>

#include <csignal>

#include "optimal_funnel/linear_program.hpp"

namespace {
int lapack_calls = 0;
int signal_calls = 0;
}  // namespace

// These stand in front of the functions that Clp is linked to.
// NOLINTNEXTLINE(readability-identifier-naming): LAPACK's
extern "C" LEAKLAB_EXPORT void dgetrf_() { ++lapack_calls; }
extern "C" LEAKLAB_EXPORT sighandler_t signal(int /*number*/, sighandler_t /*handler*/) noexcept {
  ++signal_calls;
  return SIG_DFL;
}

namespace leaklab::optimal {
namespace {

constexpr int many_pivots = 10'000;

// The most of 3 x + 5 y with x <= 4, 2 y <= 12 and 3 x + 2 y <= 18 is 36, at (2, 6).
const std::vector<double> limits{4, 12, 18};
const Column x{{{0, 1}, {2, 3}}, 3};
const Column y{{{1, 2}, {2, 2}}, 5};
const std::vector<Column> x_and_slacks{x, {{{0, 1}}}, {{{1, 1}}}, {{{2, 1}}}};

double profit_of(const Optimum& best) {
  double sum = 0;
  for (std::size_t i = 0; i < best.basis.size(); ++i) sum += best.amounts[i] * best.basis[i].profit;
  return sum;
}

std::string error_of(LinearProgram program, const std::vector<Column>& offers) {
  try {
    program.improve(offers);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "";
}

std::vector<Column> dense_columns(std::size_t rows) {
  Random random(1);
  std::vector<Column> columns(3 * rows);
  for (Column& column : columns) {
    for (std::size_t row = 0; row < rows; ++row) column.entries.push_back({row, random.uniform()});
    column.profit = random.uniform();
  }
  return columns;
}

// What one of each column adds up to.
std::vector<double> totals_of(const std::vector<Column>& columns) {
  std::vector<double> totals(columns.front().entries.size());
  for (const Column& column : columns) {
    for (const auto& [row, value] : column.entries) totals[row] += value;
  }
  return totals;
}

TEST(LinearProgram, FindsTheOptimumAndItsPricesAsColumnsArrive) {
  LinearProgram program(limits, many_pivots);
  EXPECT_NEAR(profit_of(program.improve(x_and_slacks)), 12, 1e-9);
  const Optimum best = program.improve({y, {{{0, 1}}}});
  EXPECT_NEAR(profit_of(best), 36, 1e-9);
  EXPECT_NEAR(best.prices[0], 0, 1e-9);
  EXPECT_NEAR(best.prices[1], 1.5, 1e-9);
  EXPECT_NEAR(best.prices[2], 1, 1e-9);
}

TEST(LinearProgram, AnyEndButTheOptimumIsAnError) {
  EXPECT_EQ(error_of({limits, many_pivots}, {x}), "the linear program has no solution");
  EXPECT_EQ(error_of({{1}, many_pivots}, {{{{0, 1}}, 1}, {{{0, -1}}, 1}}),
            "the linear program is unbounded");
  const std::vector<Column> columns = dense_columns(20);
  EXPECT_EQ(error_of({totals_of(columns), 3}, columns),
            "the linear program reached its limit of pivots");
}

TEST(LinearProgram, PrintsNothingAndLeavesSignalsAndLapackAlone) {
  const std::vector<Column> columns = dense_columns(150);
  signal_calls = 0;
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  const Optimum best = LinearProgram(totals_of(columns), many_pivots).improve(columns);
  EXPECT_NE(error_of({limits, many_pivots}, {x}), "");
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
  for (const Column& column : columns) EXPECT_LT(surplus(column, best.prices), 1e-8);
  EXPECT_EQ(signal_calls, 0);
  EXPECT_EQ(lapack_calls, 0);
}

}  // namespace
}  // namespace leaklab::optimal
