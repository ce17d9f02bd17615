#include <gtest/gtest.h>

#include "support/lab.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

TEST(SignSource, DataIsTheSignOfAStandardNormalSecret) {
  constexpr std::size_t rows = 10000;
  Lab lab;
  const Source source = lab.source("sign");
  const Sample sample = source.draw(rows, lab.context());
  for (std::size_t row = 0; row < rows; ++row) {
    ASSERT_EQ(sample.data[0][row], std::copysign(1.0, sample.secret[0][row]));
  }
  EXPECT_NEAR(mean(sample.secret[0].values()), 0, tolerance(1 / std::sqrt(rows)));
  EXPECT_NEAR(variance(sample.secret[0].values()), 1, tolerance(std::sqrt(2.0 / rows)));
  const Frame again = source.draw_given(sample.secret, lab.context());
  EXPECT_EQ(values_of(again[0]), values_of(sample.data[0]));
}

TEST(SignSource, KnowsItsLaw) {
  Lab lab;
  const Source source = lab.source("sign");
  EXPECT_NEAR(source.information(lab.context()), 0.693147, 1e-6);
  const Atoms law = source.atoms(lab.context());
  EXPECT_EQ(values_of(law.data[0]), (std::vector{-1.0, 1.0}));
  EXPECT_EQ(law.probability, (std::vector{0.5, 0.5}));
}

}  // namespace
}  // namespace leaklab::test
