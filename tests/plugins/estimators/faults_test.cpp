// Inputs on which other libraries have gone wrong, put to every installed estimator.
#include <gtest/gtest.h>

#include <numeric>

#include "laws.hpp"
#include "loader/catalog.hpp"
#include "support/workspace.hpp"

namespace leaklab::test {
namespace {

// Few, since the neural estimators train anew for each estimate.
constexpr std::size_t rows = 600;

// The standard error that an interval implies, without its room for bias.
double error_in(const Estimate& found) {
  if (std::isinf(found.high)) return (found.value - found.low) / 1.96;
  return (found.high - found.room_for_bias - found.low) / (2 * 1.96);
}

class Faults : public testing::TestWithParam<std::string> {
 protected:
  // Every estimate starts from the same random stream.
  Estimate estimate(FrameView a, FrameView b) {
    Lab lab;
    const Estimate result = lab.estimate(GetParam(), a, b);
    warnings_.clear();
    for (const std::string& warning : lab.recorder().warnings) warnings_ += warning + "\n";
    return result;
  }

  void SetUp() override {
    if (GetParam() == "command") GTEST_SKIP() << "its estimates are those of the user's program";
    // Some estimators need a source and a mechanism, and take no pair of frames.
    const std::string refusal =
        error_of<Skipped>([&] { estimate(numbers({Numbers(rows, 1)}), numbers({b_})); });
    if (refusal.find("use it in a spec") != std::string::npos) GTEST_SKIP() << refusal;
  }

  // An estimator that draws nothing must repeat its value. One that splits the rows or trains may
  // differ by its own sampling error.
  void expect_same(const Estimate& left, const Estimate& right) const {
    const bool exact = std::ranges::count(deterministic_, GetParam()) > 0;
    const double error = std::hypot(error_in(left), error_in(right));
    EXPECT_NEAR(left.value, right.value, exact ? 1e-6 : tolerance(error));
  }

  bool warned(std::string_view part) const { return warnings_.find(part) != std::string::npos; }

  Random random_{7};
  Numbers a_ = normals(rows, random_);
  Numbers b_ = partner(a_, 0.8, random_);
  std::string warnings_;
  std::vector<std::string> deterministic_{"cca", "gaussian", "histogram", "ksg"};
};

TEST_P(Faults, IntegersDecimalsAndSwappedSidesAgree) {
  const Numbers a = rounded(a_, 5);
  const Numbers b = rounded(b_, 3);
  Frame integers;
  integers.add("a", a, ColumnType::integer);
  const Estimate plain = estimate(numbers({a}), numbers({b}));
  EXPECT_EQ(estimate(integers, numbers({b})).value, plain.value);
  expect_same(estimate(numbers({b}), numbers({a})), plain);
}

TEST_P(Faults, AConstantRevealsNothingOfARareLabel) {
  Numbers label(1'000'000);
  for (std::size_t row = 0; row < label.size(); row += 100) label[row] = 1;
  EXPECT_EQ(estimate(numbers({Numbers(label.size(), 0.1)}), categories(label)).value, 0);
  EXPECT_TRUE(warned("constant"));
}

TEST_P(Faults, OffsetAndUnitChangeNothing) {
  const Numbers shifted = mapped(a_, [](double x) { return 1e9 + x; });
  const Numbers tiny = mapped(b_, [](double x) { return 1e-12 * x; });
  const Numbers huge = mapped(a_, [](double x) { return 1e300 * x; });
  const Estimate plain = estimate(numbers({a_}), numbers({b_}));
  expect_same(estimate(numbers({shifted}), numbers({tiny})), plain);
  expect_same(estimate(numbers({huge}), numbers({b_})), plain);
}

TEST_P(Faults, AHundredColumnsRevealAtMostABitOfABit) {
  std::vector<Numbers> wide{a_};
  while (wide.size() < 100) wide.push_back(normals(rows, random_));
  const Frame bit = categories(mapped(b_, [](double x) { return x > 0; }));
  const Estimate found = estimate(numbers(wide), bit);
  ASSERT_TRUE(std::isfinite(found.value));
  EXPECT_TRUE((found.high >= 0 && found.value <= std::log(2)) || warned("too few rows"))
      << found.value << "\n"
      << warnings_;
}

TEST_P(Faults, ACategoryThatOccursOnceChangesLittle) {
  Numbers label = mapped(a_, [](double x) { return x > 0; });
  const Estimate plain = estimate(categories(label), numbers({b_}));
  label[0] = 2;
  EXPECT_NEAR(estimate(categories(label), numbers({b_})).value, plain.value,
              plain.high - plain.low);
}

TEST_P(Faults, DuplicatedRowsDrawAWarning) {
  for (Numbers* values : {&a_, &b_}) std::copy_n(values->begin(), rows / 2, &(*values)[rows / 2]);
  EXPECT_TRUE(std::isfinite(estimate(numbers({a_}), numbers({b_})).value));
  EXPECT_TRUE(warned("duplicate")) << warnings_;
}

TEST_P(Faults, IndependentColumnsAreConsistentWithZero) {
  const Estimate found = estimate(numbers({a_}), numbers({normals(rows, random_)}));
  EXPECT_LE(found.low, found.value);
  EXPECT_LE(found.value, found.high);
  EXPECT_NEAR(found.value, 0, tolerance((found.high - found.low) / (2 * 1.96)));
  EXPECT_FALSE(warned("duplicate"));
}

TEST_P(Faults, RowsSortedByTheSecretChangeNothing) {
  const Frame secret = categories(mapped(a_, [](double x) { return x > 0; }));
  const Frame data = numbers({rounded(b_, 20)});
  std::vector<std::size_t> order(rows);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t row) { return a_[row]; });
  expect_same(estimate(take_rows(secret, order), take_rows(data, order)), estimate(secret, data));
}

TEST_P(Faults, AHandfulOfRowsGivesARefusalOrAFiniteNumber) {
  const Frame a = numbers({a_});
  const Frame b = numbers({b_});
  for (const std::size_t count : {0, 1, 2, 4}) {
    try {
      EXPECT_TRUE(std::isfinite(estimate(a.view().head(count), b.view().head(count)).value));
      EXPECT_FALSE(warnings_.empty()) << count;
    } catch (const Skipped& refusal) {
      EXPECT_NE(std::string(refusal.what()).find("rows"), std::string::npos) << refusal.what();
    }
  }
}

std::vector<std::string> bundled_estimators() {
  return host::Catalog({build_dir() / "lib/leaklab/plugins"}, {}).names(Kind::estimator);
}

INSTANTIATE_TEST_SUITE_P(Estimators, Faults, testing::ValuesIn(bundled_estimators()),
                         [](const auto& test) { return test.param; });

// The benchmarks measure this on more rows and laws.
TEST(Intervals, HoldTheTruthAndAreNotTooWide) {
  Lab lab;
  constexpr std::size_t draws = 200;
  for (const char* name : {"gaussian", "ksg"}) {
    for (const double rho : {0.1, 0.8}) {
      double held = 0;
      double width = 0;
      const Numbers values = drawn(draws, [&] {
        const Numbers a = normals(rows, lab.random());
        const Estimate found =
            lab.estimate(name, numbers({a}), numbers({partner(a, rho, lab.random())}));
        held += found.low <= gaussian_information(rho) && gaussian_information(rho) <= found.high;
        width += found.high - found.low;
        return found.value;
      });
      EXPECT_GE(held / draws, 0.9) << name << " " << rho;
      EXPECT_LE(width / draws, 6 * std::sqrt(variance(values))) << name << " " << rho;
    }
  }
}

// Clipping at zero would bias the mean of many repeats upwards.
TEST(UnbiasedEstimators, KeepANegativeValue) {
  Lab lab;
  for (const char* name : {"gaussian", "histogram", "ksg"}) {
    const Numbers values = drawn(40, [&] {
      const Frame a = numbers({normals(rows, lab.random())});
      return lab.estimate(name, a, numbers({normals(rows, lab.random())}), without_interval).value;
    });
    EXPECT_LT(std::ranges::min(values), 0) << name;
    EXPECT_NEAR(mean(values), 0, tolerance_of_mean(values)) << name;
  }
}

}  // namespace
}  // namespace leaklab::test
