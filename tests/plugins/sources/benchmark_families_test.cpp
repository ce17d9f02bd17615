// The rows of the families' tasks show the information that the source states.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "linear/matrix.hpp"
#include "special/special.hpp"
#include "support/lab.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

using linear::Matrix;
using Values = std::vector<double>;
using Views = std::vector<std::span<const double>>;

// Tasks that share a base law see the same draws of it.
struct Drawn : Sample {
  Drawn(const std::string& task, std::size_t count) : rows(count) {
    Lab lab;
    const Source source = lab.source("benchmark", {{"task", task}});
    Recorder recorder;
    Context context = lab.context().part(recorder, Random(11));
    Sample::operator=(source.draw(rows, context));
    truth = source.information(context);
  }

  template <class OfRow>
  Values each_row(const OfRow& of_row) const {
    Values values(rows);
    for (std::size_t row = 0; row < rows; ++row) values[row] = of_row(row);
    return values;
  }

  template <class OfRow>
  void expect_mean(double expected, const OfRow& of_row) const {
    const Values values = each_row(of_row);
    EXPECT_NEAR(mean(values), expected, tolerance_of_mean(values));
  }

  std::size_t rows;
  double truth = 0;
};

Views views_of(FrameView frame) {
  Views views;
  for (const ColumnView column : frame) views.push_back(column.values());
  return views;
}

Views joined_views(Views left, const Views& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

double row_sum(FrameView frame, std::size_t row, std::size_t columns, int power = 1) {
  double sum = 0;
  for (std::size_t i = 0; i < columns; ++i) sum += std::pow(frame[i][row], power);
  return sum;
}

// Of the covariance, less the bias that the Wishart law gives it.
double log_determinant(const Views& columns) {
  Matrix centred;
  for (const auto column : columns) {
    centred.append(column);
    const double centre = mean(column);
    for (double& x : centred[centred.rows() - 1]) x -= centre;
  }
  const Matrix root = linear::cholesky(linear::row_products(centred, centred)).value_or(Matrix());
  EXPECT_EQ(root.rows(), columns.size());
  double sum = 0;
  for (std::size_t i = 0; i < root.rows(); ++i) {
    const auto freedom = static_cast<double>(centred.columns() - 1 - i);
    sum += 2 * std::log(root[i][i]) - std::numbers::ln2 - special::digamma(freedom / 2);
  }
  return sum;
}

double normal_information(const Views& a, const Views& b) {
  return (log_determinant(a) + log_determinant(b) - log_determinant(joined_views(a, b))) / 2;
}

// The variance is Σ ρ² / n, where ρ² ≤ min(1, 2 I), and that of a chi-square over 2 n.
double normal_tolerance(double nats, std::size_t columns, std::size_t rows) {
  const auto width = static_cast<double>(columns);
  const double left = static_cast<double>(rows) - 2 * width;
  return tolerance(std::sqrt(std::min(width, 2 * nats) / left + std::pow(width / left, 2) / 2));
}

// The entropy of the classes, given their log probabilities up to a constant.
double entropy_of(Values scores) {
  const double most = std::ranges::max(scores);
  double total = 0;
  double weighted = 0;
  for (double& score : scores) {
    score -= most;
    total += std::exp(score);
    weighted += score * std::exp(score);
  }
  return std::log(total) - weighted / total;
}

TEST(BenchmarkFamilies, NormalLawsShowTheirInformationInTheirCovariance) {
  for (const char* task :
       {"embedding/linear-64", "embedding/padded-linear-200", "embedding/factors-256",
        "short/independent-10", "short/sparse-20", "strong/pairs-8", "strong/embedding-256"}) {
    const Drawn drawn(task, 4000);
    EXPECT_NEAR(normal_information(views_of(drawn.secret), views_of(drawn.data)), drawn.truth,
                normal_tolerance(drawn.truth, drawn.data.columns(), drawn.rows))
        << task;
  }
}

TEST(BenchmarkFamilies, ARotationKeepsLengthsAndSpreadsTheFactors) {
  const Drawn factors("embedding/factors-256", 500);
  const Drawn rectified("embedding/rectified-256", 500);
  for (std::size_t row = 0; row < factors.rows; ++row) {
    double square = 0;
    for (const ColumnView x : FrameView(factors.data))
      square += std::pow(std::max(x[row], x[row] / 5), 2);
    ASSERT_NEAR(row_sum(rectified.data, row, 256, 2), square, 1e-9);
  }
  // Unrotated, a factor's column would have the variance 17.
  for (const auto column : views_of(factors.data)) EXPECT_LT(variance(column), 4);
}

TEST(BenchmarkFamilies, ANetworksColumnsGiveBackItsInputs) {
  const Drawn inputs("strong/pairs-8", 1500);
  const Drawn outputs("embedding/network-768", 1500);
  Views columns = views_of(outputs.secret);
  columns.resize(300);
  // Even a linear fit on some of them leaves under a tenth of an input's variance.
  EXPECT_GT(normal_information(views_of(inputs.secret), columns), 8 * std::log(10) / 2);
}

TEST(BenchmarkFamilies, ALabelMovesItsClassByTheStatedDistance) {
  const Drawn drawn("label/linear-2x100", 8000);
  ASSERT_EQ(drawn.secret[0].level_count(), 2);
  // The label explains d² / 4 of a variance of 1 + d² / 4.
  EXPECT_NEAR(normal_information(views_of(drawn.secret), views_of(drawn.data)), std::log(2) / 2,
              tolerance(std::sqrt(0.5 / 8000)));
}

TEST(BenchmarkFamilies, TheBayesRuleLosesWhatTheTruthLeaves) {
  const auto expect = [](const char* task, double entropy, const auto& scores_of) {
    SCOPED_TRACE(task);
    const Drawn drawn(task, 8000);
    drawn.expect_mean(entropy - drawn.truth, [&](std::size_t row) {
      const Values scores = scores_of(drawn.data, row);
      double total = 0;
      for (const double score : scores) total += std::exp(score);
      return std::log(total) - scores[drawn.secret[0].code(row)];
    });
  };
  expect("label/rare-2x300", 0.198515,
         [](FrameView x, std::size_t row) { return Values{std::log(19), 3 * x[0][row] - 4.5}; });
  expect("label/counts-2x200", std::log(2), [](FrameView x, std::size_t row) {
    return Values{12, std::log(1.6) * row_sum(x, row, 20)};
  });
  expect("label/votes-2x60", std::log(2), [](FrameView x, std::size_t row) {
    return Values{0, std::log(7.0 / 3) * (2 * row_sum(x, row, 15) - 15)};
  });
  expect("short/centres-3x4", std::log(3), [](FrameView x, std::size_t row) {
    return Values{1.5 * x[0][row], 1.5 * x[1][row], 1.5 * x[2][row]};
  });
  expect("short/table-6", std::log(6), [](FrameView x, std::size_t row) {
    Values scores(6);
    scores[x[0].code(row)] = std::log(7);
    return scores;
  });
  EXPECT_EQ(Drawn("label/counts-2x200", 1).data[0].type(), ColumnType::integer);
  EXPECT_EQ(Drawn("label/votes-2x60", 1).data[0].level_count(), 2);
}

TEST(BenchmarkFamilies, TheClassesOfXorDifferInCovarianceAlone) {
  const Drawn drawn("label/xor-2x50", 8000);
  const auto sign = [&](std::size_t row) { return 1 - 2 * drawn.secret[0][row]; };
  const auto product = [&](std::size_t row) {  // with another row, which is independent
    double sum = 0;
    for (const auto x : views_of(drawn.data)) sum += x[row] * x[(row + 1) % drawn.rows];
    return sum;
  };
  const auto signs = [&](std::size_t row) { return sign(row) * sign((row + 1) % drawn.rows); };
  drawn.expect_mean(0, [&](std::size_t row) { return signs(row) * product(row); });
  // E[sign x xᵀ] has two entries of 4, whatever the rotation.
  drawn.expect_mean(32, [&](std::size_t row) { return signs(row) * std::pow(product(row), 2); });
}

TEST(BenchmarkFamilies, TheCrossHasItsMeanLogRatio) {
  const Drawn drawn("short/cross-1", 8000);
  drawn.expect_mean(drawn.truth, [&](std::size_t row) {
    const double a = drawn.secret[0][row];
    const double b = drawn.data[0][row];
    return std::log(std::cosh(0.9 * a * b / 0.19) / std::sqrt(0.19)) -
           0.81 * (a * a + b * b) / 0.38;
  });
}

TEST(BenchmarkFamilies, TheMixtureHasTheEntropiesThatItsTruthRestsOn) {
  const std::array shifts{-0.2, -0.1, 0.0, 0.3, 0.4};
  const std::array correlations{-0.3, 0.5, 0.2, 0.4, 0.9};
  double within = 0;
  for (const double rho : correlations) within -= 32 * std::log(1 - rho * rho) / 5;
  const Drawn drawn("strong/mixture-64", 8000);
  drawn.expect_mean(drawn.truth - within - std::log(5), [&](std::size_t row) {
    Values of_a(5);
    Values of_b(5);
    Values of_both(5);
    for (std::size_t part = 0; part < 5; ++part) {
      const double rho = correlations[part];
      for (std::size_t i = 0; i < 64; ++i) {
        const double a = drawn.secret[i][row] - shifts[part];
        const double b = drawn.data[i][row] - shifts[part];
        of_a[part] -= a * a / 2;
        of_b[part] -= b * b / 2;
        of_both[part] -= (a * a - 2 * rho * a * b + b * b) / (2 - 2 * rho * rho);
      }
      of_both[part] -= 32 * std::log(1 - rho * rho);
    }
    return entropy_of(of_both) - entropy_of(of_a) - entropy_of(of_b);
  });
}

TEST(BenchmarkFamilies, TheWrapTheSpiralAndTheScaleCanBeUndone) {
  const Drawn wrapped("strong/wrapped-64", 4000);
  const Drawn spiral("strong/spiral-64", 4000);
  const auto second_term = [](FrameView x, std::size_t row) { return 2 * (x[1][row] - x[2][row]); };
  const auto turn_back = [](FrameView x, std::size_t row, std::size_t first) {
    const double angle = 1.57 * row_sum(x, row, 64, 2) / 64;
    return std::array{std::cos(angle) * x[first][row] - std::sin(angle) * x[first + 1][row],
                      std::sin(angle) * x[first][row] + std::cos(angle) * x[first + 1][row]};
  };
  wrapped.expect_mean(0.7, [&](std::size_t row) {
    const double a = std::atanh(second_term(wrapped.secret, row));
    const double b = std::log(second_term(wrapped.data, row));
    EXPECT_NEAR(turn_back(spiral.secret, row, 0)[1], a, 1e-9);
    EXPECT_NEAR(turn_back(spiral.data, row, 1)[0], b, 1e-9);
    return a * b;
  });
  // Sheppard's formula holds for every elliptical law, and the margins are Cauchy.
  const Drawn student("strong/student-64", 4000);
  student.expect_mean(2 * std::asin(0.7) / std::numbers::pi, [&](std::size_t row) {
    return std::copysign(1, student.secret[63][row] * student.data[63][row]);
  });
  student.expect_mean(0.5, [&](std::size_t row) { return std::abs(student.data[9][row]) < 1; });
}

TEST(BenchmarkFamilies, SeriesHaveTheirTransferEntropies) {
  constexpr std::size_t rows = 40000;
  const auto expect = [](std::span<const double> from, std::span<const double> to, double nats) {
    const Views next{to.subspan(1)};
    const double transfer = normal_information(next, {to.first(rows - 1), from.first(rows - 1)}) -
                            normal_information(next, {to.first(rows - 1)});
    EXPECT_NEAR(transfer, nats, normal_tolerance(nats, 2, rows));
  };
  const std::vector<std::tuple<std::string, double, double>> all{{"independent", 0, 0},
                                                                 {"common", 0, 0},
                                                                 {"delayed", 0.346574, 0},
                                                                 {"driven", 0.185457, 0},
                                                                 {"mutual", 0.155930, 0.050544}};
  for (const auto& [task, forward, backward] : all) {
    SCOPED_TRACE(task);
    const Drawn drawn("series/" + task, rows);
    expect(drawn.secret[0].values(), drawn.data[0].values(), forward);
    expect(drawn.data[0].values(), drawn.secret[0].values(), backward);
    // Rows that keep 0.95 of the last are worth (1 - 0.95²) / (1 + 0.95²) of a row.
    EXPECT_NEAR(normal_information(views_of(drawn.secret), views_of(drawn.data)), drawn.truth,
                normal_tolerance(drawn.truth, 1, rows / 20));
  }
}

TEST(BenchmarkFamilies, EverySampleOfASeriesStartsAnewAndStationary) {
  Lab lab;
  const Source source = lab.source("benchmark", {{"task", "series/independent"}});
  Values firsts(400);
  for (double& first : firsts) first = source.draw(1, lab.context()).data[0][0];
  EXPECT_NEAR(variance(firsts) * (1 - 0.95 * 0.95), 1, tolerance(std::sqrt(2.0 / 400)));
  EXPECT_NEAR(correlation(std::span(firsts).first(399), std::span(firsts).last(399)), 0,
              tolerance(1 / std::sqrt(399)));
}

TEST(BenchmarkFamilies, APersonHasTwentyRowsInARun) {
  constexpr std::size_t people = 2000;
  const Drawn drawn("series/people", 20 * people + 1);
  const auto expect = [&](const ColumnView& other, std::size_t offset, double rho) {
    Values products(people);
    for (std::size_t i = 0; i < people; ++i) {
      products[i] = drawn.secret[0][20 * i] * other[20 * i + offset];
    }
    EXPECT_NEAR(mean(products), rho, tolerance_of_mean(products));
  };
  expect(drawn.data[0], 0, 0.72);
  expect(drawn.secret[0], 19, 0.8);
  expect(drawn.secret[0], 20, 0);
}

}  // namespace
}  // namespace leaklab::test
