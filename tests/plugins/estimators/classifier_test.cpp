#include <gtest/gtest.h>

#include <numbers>

#include "laws.hpp"

namespace leaklab::test {
namespace {

// Of a fair bit and N(0, 1) plus `shift` times that bit, by the midpoint rule.
double bit_information(double shift) {
  constexpr double step = 0.001;
  double loss = 0;
  for (int i = -10'000; i < 10'000; ++i) {
    const double x = (i + 0.5) * step;
    loss += step * std::exp(-x * x / 2) / std::sqrt(2 * std::numbers::pi) *
            std::log1p(std::exp(shift * (x - (shift / 2))));
  }
  return std::numbers::ln2 - loss;
}

double error_of_estimate(const Estimate& found) { return (found.high - found.low) / (2 * 1.96); }

class Classifier : public testing::Test {
 protected:
  static constexpr std::size_t rows = 3000;

  Numbers shifted(double shift) {
    return mapped(bit, [&](double label) { return (shift * label) + lab.random().normal(); });
  }

  Lab lab;
  Numbers bit = codes(rows, 2, lab.random());
};

TEST_F(Classifier, GathersALabelThatIsSpreadThinlyOverManyColumns) {
  constexpr std::size_t width = 36;
  std::vector<Numbers> columns;
  while (columns.size() < width) columns.push_back(shifted(2 / std::sqrt(width)));
  const Estimate found = lab.estimate("classifier", numbers(columns), categories(bit));
  // Each weight that is learnt from m rows costs about 1 / 2m.
  const double cost = width / (2 * 0.8 * rows);
  EXPECT_NEAR(found.value, bit_information(2) - cost, tolerance(error_of_estimate(found)));
  EXPECT_EQ(found.side, Side::lower);
}

TEST_F(Classifier, FindsWhatNoLineSeparates) {
  const Numbers first = normals(rows, lab.random());
  const Numbers second = normals(rows, lab.random());
  for (std::size_t row = 0; row < rows; ++row)
    bit[row] = (first[row] * second[row] > 0) != (lab.random().uniform() < 0.1) ? 1 : 0;
  const double truth = std::numbers::ln2 + (0.1 * std::log(0.1)) + (0.9 * std::log(0.9));
  const Estimate found = lab.estimate("classifier", categories(bit), numbers({first, second}));
  EXPECT_NEAR(found.value, truth, tolerance(error_of_estimate(found)));
}

TEST_F(Classifier, LearnsNothingFromMoreColumnsOfNoiseThanRows) {
  bit.resize(150);
  std::vector<Numbers> columns;
  while (columns.size() < 400) columns.push_back(normals(bit.size(), lab.random()));
  const Estimate found = lab.estimate("classifier", numbers(columns), categories(bit));
  EXPECT_NEAR(found.value, 0, tolerance(error_of_estimate(found)));
}

TEST_F(Classifier, GivenAColumnItCountsOnlyWhatIsAdded) {
  const Frame known = numbers({shifted(1)});
  const Estimate found =
      lab.estimator("classifier")
          .estimate_given(numbers({shifted(1)}), categories(bit), known, lab.context());
  EXPECT_NEAR(found.value, bit_information(std::numbers::sqrt2) - bit_information(1),
              tolerance(error_of_estimate(found)));
}

TEST_F(Classifier, RefusesTwoSidesOfSeveralNumbers) {
  const Frame side = numbers({shifted(0), shifted(0)});
  EXPECT_TRUE(error_of<Skipped>([&] {
                lab.estimate("classifier", side, numbers({shifted(0), shifted(0)}));
              }).starts_with("classifier needs a side"));
}

}  // namespace
}  // namespace leaklab::test
