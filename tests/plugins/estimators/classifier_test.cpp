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

double error_of_estimate(const Estimate& found) {
  return (found.high - found.room_for_bias - std::max(found.value, 0.0)) / 1.96;
}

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
  EXPECT_NEAR(found.value, bit_information(2), tolerance(error_of_estimate(found)));
}

// On unseen rows the best linear model finds only two thirds of it.
TEST_F(Classifier, AddsBackWhatSoFewRowsLose) {
  constexpr std::size_t width = 300;
  const Numbers values = drawn(6, [&] {
    bit = codes(600, 2, lab.random());
    std::vector<Numbers> columns;
    while (columns.size() < width) columns.push_back(shifted(2 / std::sqrt(width)));
    return lab.estimate("classifier", numbers(columns), categories(bit)).value;
  });
  // The squared distance of the classes is known to within √(32 width + 16 rows · 4) / rows, and
  // the information grows by 0.056 for each unit of it.
  const double error = 0.056 * std::sqrt(32 * width + 64 * 600) / 600;
  EXPECT_NEAR(mean(values), bit_information(2), tolerance(error / std::sqrt(6.0)));
}

TEST_F(Classifier, FindsOneColumnAmongMoreThanItCanFitTogether) {
  bit.resize(1000);
  std::vector<Numbers> columns{shifted(2)};
  while (columns.size() < 2100) columns.push_back(shifted(0));
  const Estimate found = lab.estimate("classifier", numbers(columns), categories(bit));
  EXPECT_NEAR(found.value, bit_information(2), tolerance(error_of_estimate(found)));
  EXPECT_GE(found.high, std::numbers::ln2 - 0.01);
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

// A fold's own shares of the classes can be read from the others', and must not count.
TEST_F(Classifier, LearnsNothingOfManyClassesFromNoise) {
  const Numbers values = drawn(8, [&] {
    const Frame label = categories(codes(300, 20, lab.random()));
    return lab
        .estimate("classifier", numbers({normals(300, lab.random()), normals(300, lab.random())}),
                  label)
        .value;
  });
  // The spread of a linear model's χ², with a degree for each column and class but one.
  EXPECT_NEAR(mean(values), 0, tolerance(std::sqrt(2 * 19 / 2.0) / 300 / std::sqrt(8.0)));
}

TEST_F(Classifier, DoesNotReadHighOnOneCategoryOfManyLevels) {
  constexpr double levels = 30;
  const Numbers a = codes(1000, levels, lab.random());
  const Numbers b = mapped(a, [&](double code) {
    return lab.random().uniform() < 0.3 ? code : static_cast<double>(lab.random().below(levels));
  });
  const double same = 0.3 + 0.7 / levels;
  const double truth = same * std::log(same * levels) + (1 - same) * std::log(0.7);
  // A row's log ratio takes one of two values.
  const double error = std::sqrt(same * (1 - same) / 1000) * std::log(same * levels / 0.7);
  EXPECT_NEAR(lab.estimate("classifier", categories(a), categories(b)).value, truth,
              tolerance(error));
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
