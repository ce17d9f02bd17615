#include <gtest/gtest.h>

#include "support/lab.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

using Matrix = std::vector<std::vector<double>>;
constexpr std::size_t rows = 20000;
const Matrix uneven{{0, 0.1, 0.3}, {0.4, 0.2, 0}};

TEST(DiscreteSource, KnowsItsInformation) {
  Lab lab;
  const Source source = lab.source("discrete", {{"joint", Matrix{{0.45, 0.05}, {0.05, 0.45}}}});
  EXPECT_NEAR(source.information(lab.context()), 0.368064, 1e-6);
}

TEST(DiscreteSource, DrawsEachPairAsOftenAsTheTableSays) {
  Lab lab;
  const Sample sample = lab.source("discrete", {{"joint", uneven}}).draw(rows, lab.context());
  Matrix seen(2, std::vector(3, 0.0));
  for (std::size_t row = 0; row < rows; ++row) {
    seen[sample.secret[0].code(row)][sample.data[0].code(row)] += 1.0 / rows;
  }
  for (std::size_t s = 0; s < 2; ++s) {
    for (std::size_t x = 0; x < 3; ++x) {
      EXPECT_NEAR(seen[s][x], uneven[s][x], tolerance_of_share(uneven[s][x], rows));
    }
  }
}

TEST(DiscreteSource, DrawsNumericDataGivenTheSecret) {
  Lab lab;
  const Source source =
      lab.source("discrete", {{"joint", uneven}, {"values", std::vector{-3.0, 6.0, 100.0}}});
  const Frame data = source.draw_given(categories(std::vector(rows, 1.0)), lab.context());
  EXPECT_FALSE(data[0].categorical());
  EXPECT_NEAR(mean(data[0].values()), 0, tolerance(std::sqrt(18.0 / rows)));
}

TEST(DiscreteSource, RefusesWhatIsNoJointLaw) {
  Lab lab;
  for (const Matrix& table : {Matrix{{0.5, 0.5}, {0.5, 0.5}}, Matrix{{0.5, 0.25}, {0.25}},
                              Matrix{{1.5, -0.5}}, Matrix{}}) {
    EXPECT_THROW(lab.source("discrete", {{"joint", table}}), BadInput);
  }
  const std::vector<std::string> twice{"a", "a"};
  EXPECT_THROW(lab.source("discrete", {{"joint", uneven}, {"secret_levels", twice}}), BadInput);
  EXPECT_THROW(lab.source("discrete", {{"joint", uneven}, {"values", std::vector{1.0}}}), BadInput);
}

}  // namespace
}  // namespace leaklab::test
