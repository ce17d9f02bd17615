#include <gtest/gtest.h>

#include <cmath>
#include <leaklab/random.hpp>
#include <numeric>

#include "linear/canonical.hpp"
#include "support/statistics.hpp"

namespace leaklab::linear {
namespace {

using columns::Table;
using columns::views_of;

// Rows of a Hadamard matrix: mean 0, variance 1 and exactly uncorrelated.
const Table orthogonal{{1, -1, 1, -1, 1, -1, 1, -1},
                       {1, 1, -1, -1, 1, 1, -1, -1},
                       {1, 1, 1, 1, -1, -1, -1, -1},
                       {1, -1, -1, 1, 1, -1, -1, 1}};

std::vector<double> mix(const std::vector<double>& weights, double offset = 0) {
  std::vector<double> values(8, offset);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    for (std::size_t row = 0; row < 8; ++row) values[row] += weights[i] * orthogonal[i][row];
  }
  return values;
}

Table rows_of(const Matrix& matrix) {
  Table rows;
  for (std::size_t i = 0; i < matrix.rows(); ++i)
    rows.emplace_back(matrix[i].begin(), matrix[i].end());
  return rows;
}

TEST(Covariance, IgnoresALargeOffset) {
  const Table table{mix({2}, 1e12), mix({3, 4})};
  EXPECT_EQ(rows_of(covariance(views_of(table))), (Table{{4, 6}, {6, 25}}));
}

TEST(Cholesky, FactorsOnlyWhatIsPositiveDefinite) {
  const Table table{mix({2}), mix({3, 4})};
  Matrix matrix = covariance(views_of(table));
  EXPECT_EQ(rows_of(cholesky(matrix).value_or(Matrix())), (Table{{2, 0}, {3, 4}}));
  matrix[1][1] = 8;
  EXPECT_FALSE(cholesky(matrix).has_value());
}

Matrix noise(std::size_t rows, std::size_t columns, Random& random) {
  Matrix matrix(rows, columns);
  for (double& value : matrix.values()) value = random.normal();
  return matrix;
}

// The sizes lie on both sides of every tile's and slab's edge.
TEST(Products, MatchPlainLoopsAtEverySize) {
  Random random(1);
  for (const std::size_t rows : {0, 1, 3, 6, 11}) {
    for (const std::size_t columns : {1, 7, 16, 17, 131}) {
      for (const std::size_t depth : {0, 5, 259}) {
        const Matrix left = noise(rows, depth, random);
        const Matrix right = noise(columns, depth, random);
        const Matrix turned = row_products(left, right);
        const Matrix straight = product(left, transpose(right));
        const Matrix own = gram(right);
        for (std::size_t j = 0; j < columns; ++j) {
          for (std::size_t i = 0; i < rows; ++i) {
            const double plain =
                std::inner_product(left[i].begin(), left[i].end(), right[j].begin(), 0.0);
            ASSERT_NEAR(turned[i][j], plain, 1e-11);
            ASSERT_NEAR(straight[i][j], plain, 1e-11);
          }
          ASSERT_NEAR(own[columns / 2][j], dot(right[columns / 2], right[j]), 1e-11);
        }
      }
    }
  }
}

TEST(InverseCholesky, WhitensAndRefusesWhatIsNotPositiveDefinite) {
  Random random(2);
  for (const std::size_t size : {1, 32, 33, 101}) {
    Matrix moments = gram(noise(size, 3 * size, random));
    const Matrix white = inverse_cholesky(moments).value_or(Matrix(size, size));
    const Matrix unit = product(white, row_products(moments, white));
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j < size; ++j) ASSERT_NEAR(unit[i][j], i == j, 1e-10);
    }
    moments[size - 1][size - 1] = -1;
    EXPECT_FALSE(inverse_cholesky(moments).has_value());
  }
}

TEST(Axes, WhitenEachSideWhollyAndPairWhatCorrelates) {
  const Table table{mix({1, 1}), mix({0, 2}), mix({0, 0, 0, 1}), mix({0.8, 0, 0.6})};
  const Matrix joint = covariance(views_of(table));
  const Axes axes = canonical_axes(joint, 3, 0);
  ASSERT_EQ(axes.correlations.size(), 1U);
  ASSERT_EQ(axes.a.rows(), 3U);
  EXPECT_NEAR(axes.correlations[0], 0.8, 1e-12);
  EXPECT_NEAR(axes.log_determinant, std::log(4), 1e-12);
  const Matrix within = row_products(product(axes.a, joint.block(0, 0, 3, 3)), axes.a);
  const Matrix between = row_products(product(axes.a, joint.block(0, 3, 3, 1)), axes.b);
  for (std::size_t i = 0; i < 3; ++i) {
    EXPECT_NEAR(between[i][0], i == 0 ? 0.8 : 0, 1e-12);
    for (std::size_t j = 0; j < 3; ++j) EXPECT_NEAR(within[i][j], i == j, 1e-12);
  }
}

TEST(Canonical, FindsPlantedCorrelationsAmongRedundantColumns) {
  const Table a{mix({1, 1}), mix({0, 1e-6}), mix({3, 2}, 7), mix({}, 0.1)};
  const Table b{mix({0.8, 0, 0.6}), mix({0.8, 0.28, 0.6, 0.96})};
  const Canonical found = canonical_analysis(views_of(a), views_of(b));
  EXPECT_EQ(found.a.rank, 2U);
  ASSERT_EQ(found.correlations.size(), 2U);
  EXPECT_NEAR(found.correlations[0], 0.8, 1e-12);
  EXPECT_NEAR(found.correlations[1], 0.28, 1e-12);
}

TEST(Canonical, VariatesHaveTheStatedCorrelationsWhicheverSideIsWider) {
  Random random(1);
  Table wide(5, std::vector<double>(700));
  for (auto& values : wide) {
    for (double& value : values) value = random.normal();
  }
  const columns::Views three{wide[0], wide[1], wide[2]};
  const columns::Views two{wide[3], wide[4]};
  for (const auto& [a, b] : {std::pair(three, two), std::pair(two, three)}) {
    const Canonical found = canonical_analysis(a, b);
    for (std::size_t i = 0; i < 2; ++i) {
      for (std::size_t j = 0; j < 2; ++j) {
        EXPECT_NEAR(test::correlation(found.a.variate(a, i), found.b.variate(b, j)),
                    i == j ? found.correlations[i] : 0, 1e-12);
      }
    }
  }
}

TEST(Canonical, RidgeShrinksTheCorrelation) {
  const Table pair{mix({5}), mix({0.8, 0.6})};
  EXPECT_NEAR(canonical_analysis({pair[0]}, {pair[1]}, 0.25).correlations[0], 0.8 / 1.25, 1e-12);
}

TEST(Residuals, KeepOnlyWhatTheGivenColumnsLack) {
  const Table table{mix({1, 2, 3}, 9), mix({0.1, 0.7})};
  const Table given{mix({1, 1}), mix({1, -1}), mix({2})};
  const Residuals rest = residuals(views_of(table), views_of(given));
  EXPECT_EQ(rest.given_rank, 2U);
  for (std::size_t row = 0; row < 8; ++row) {
    EXPECT_NEAR(rest.table[0][row], 3 * orthogonal[2][row], 1e-12);
    EXPECT_EQ(rest.table[1][row], 0);
  }
}

}  // namespace
}  // namespace leaklab::linear
