// Conditional information, and many questions of one table.
#include <cmath>
#include <sstream>

#include "library/people.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

using Numbers = std::vector<double>;
using Names = std::vector<std::string>;

class Questions : public testing::Test {
 protected:
  Numbers normals(std::size_t rows) {
    Numbers values(rows);
    for (double& value : values) value = random.normal();
    return values;
  }

  static Numbers sum(Numbers first, const Numbers& second, double weight = 1) {
    for (std::size_t row = 0; row < first.size(); ++row) first[row] += weight * second[row];
    return first;
  }

  static Names signs(const Numbers& values) {
    Names labels;
    for (const double value : values) labels.emplace_back(value < 0 ? "low" : "high");
    return labels;
  }

  static double normal_nats(double squared_correlation) {
    return -0.5 * std::log1p(-squared_correlation);
  }

  Random random{3};
  Session session;
};

TEST_F(Questions, WithinCategoriesAnyEstimatorMatchesTheClosedFormInEitherOrder) {
  constexpr std::size_t rows = 6000;
  const Numbers side = normals(rows);
  const Numbers a = normals(rows);
  Numbers b = normals(rows);
  for (std::size_t row = 0; row < rows; ++row) b[row] += side[row] < 0 ? a[row] : 5;
  EstimateRequest request{
      Data().add("a", a).add("b", b).add("c", signs(side)), {"a"}, {"b"}, {"c"}};
  request.permutations = 9;
  const Estimates found = session.estimate(request);
  // The information density has the variance 1/2 in half of the rows, beside that of the halves.
  EXPECT_NEAR(found.estimate().value, normal_nats(0.5) / 2, tolerance(std::sqrt(0.28 / rows)));
  EXPECT_GT(found.estimate().low, 0.1);
  EXPECT_LT(found.estimate().high, 0.25);
  EXPECT_EQ(found.findings[0].p_value, 0.1);
  std::swap(request.a, request.b);
  EXPECT_EQ(session.estimate(request).estimate().value, found.estimate().value);
}

TEST_F(Questions, SwappingTheSidesChangesNeitherTheValueNorItsTest) {
  const Numbers cause = normals(300);
  const Data table = Data()
                         .add("a", sum(normals(300), cause))
                         .add("b", signs(sum(normals(300), cause)))
                         .add("c", cause);
  for (const char* estimator : {"ksg", "histogram", "gaussian"}) {
    EstimateRequest request{table, {"a"}, {"b"}, {"c"}, false, estimator};
    request.permutations = 30;
    const Estimates::Finding one = session.estimate(request).findings[0];
    std::swap(request.a, request.b);
    const Estimates::Finding other = session.estimate(request).findings[0];
    EXPECT_EQ(one.estimate.value, other.estimate.value) << estimator;
    EXPECT_EQ(one.p_value, other.p_value) << estimator;
  }
}

TEST_F(Questions, ATestGivenThreeNumbersKeepsItsLevelAndFindsALink) {
  constexpr std::size_t rows = 120;
  constexpr std::size_t trials = 100;
  const auto p_value = [&](double link) {
    const Numbers c = normals(rows);
    const Numbers d = normals(rows);
    const Numbers e = normals(rows);
    const Numbers cause = sum(sum(c, d, -2), e, 0.5);
    const Numbers noise = normals(rows);
    const Data table = Data()
                           .add("a", sum(cause, noise, 0.4))
                           .add("b", sum(cause, sum(normals(rows), noise, link), 0.4))
                           .add("c", c)
                           .add("d", d)
                           .add("e", e);
    EstimateRequest request{table, {"a"}, {"b"}, {"c", "d", "e"}, false, "gaussian"};
    request.permutations = 9;
    return session.estimate(request).findings[0].p_value;
  };
  Numbers rejected;
  for (std::size_t trial = 0; trial < trials; ++trial)
    rejected.push_back(p_value(0) <= 0.2 ? 1 : 0);
  EXPECT_NEAR(mean(rejected), 0.2, tolerance_of_share(0.2, trials));
  EXPECT_EQ(p_value(2), 0.1);
}

TEST_F(Questions, AMatrixHoldsEachPairsOwnEstimate) {
  const Numbers x = normals(2000);
  Numbers z = normals(2000);
  z[0] = unknown;
  const Data table = Data().add("x", x).add("y", sum(normals(2000), x)).add("z", z);
  const Estimates all = session.estimate({.data = table, .estimator = "gaussian", .matrix = true});
  ASSERT_EQ(all.findings.size(), 3);
  for (const auto& found : all.findings) {
    const Estimates alone = session.estimate({table, found.a, found.b, {}, false, "gaussian"});
    EXPECT_EQ(found.estimate.value, alone.estimate().value);
    EXPECT_EQ(found.rows, alone.rows);
  }
  EXPECT_NEAR(all.findings[0].estimate.value, normal_nats(0.5), tolerance(std::sqrt(0.5 / 2000)));
  std::ostringstream text;
  print_text(all, text);
  EXPECT_TRUE(contains(text.str(), "1999")) << text.str();
  EXPECT_EQ(session.estimate({.data = table, .b = {"y", "z"}, .matrix = true}).findings.size(), 2);
}

TEST_F(Questions, PairsFindWhatNoColumnShowsAlone) {
  const Numbers first = normals(1000);
  const Numbers second = normals(1000);
  Numbers parity;
  for (std::size_t row = 0; row < 1000; ++row) parity.push_back(first[row] * second[row]);
  const Data table = Data()
                         .add("first", signs(first))
                         .add("other", signs(normals(1000)))
                         .add("second", signs(second))
                         .add("parity", signs(parity));
  const Estimates found =
      session.estimate({.data = table, .b = {"parity"}, .each = true, .pairs = true});
  ASSERT_EQ(found.findings.size(), 6);
  EXPECT_EQ(found.findings[0].a, Names({"first", "second"}));
  EXPECT_GT(found.findings[0].estimate.value, 0.68);
  EXPECT_LT(found.findings[1].estimate.value, 0.01);
}

TEST_F(Questions, SelectionPassesOverAColumnThatRepeatsAChosenOne) {
  constexpr std::size_t rows = 4000;
  const Numbers strong = normals(rows);
  const Numbers weak = normals(rows);
  const Data table = Data()
                         .add("twin", sum(strong, normals(rows), 0.3))
                         .add("strong", strong)
                         .add("weak", weak)
                         .add("b", sum(sum(normals(rows), strong, 2), weak));
  const Estimates found =
      session.estimate({.data = table, .b = {"b"}, .estimator = "gaussian", .select = 2});
  ASSERT_EQ(found.findings.size(), 2);
  EXPECT_EQ(found.findings[0].a, Names({"strong"}));
  EXPECT_EQ(found.findings[1].a, Names({"weak"}));
  EXPECT_EQ(found.findings[1].given, Names({"strong"}));
  EXPECT_NEAR(found.findings[1].estimate.value, normal_nats(0.5), tolerance(std::sqrt(0.5 / rows)));
}

TEST_F(Questions, SelectionIsNotDrawnToAColumnOfAFewLuckyRows) {
  const Numbers real = normals(1000);
  const Numbers b = sum(normals(1000), real, 0.4);
  Numbers few = sum(b, normals(1000));
  std::fill(few.begin() + 20, few.end(), unknown);
  const Data table = Data().add("few", few).add("real", real).add("b", b);
  EXPECT_EQ(session.estimate({.data = table, .b = {"b"}, .estimator = "gaussian", .select = 1})
                .findings.at(0)
                .a,
            Names({"real"}));
}

TEST_F(Questions, AdjustedPValuesKeepTheChanceOfAnyFalseFinding) {
  constexpr std::size_t rows = 60;
  constexpr std::size_t trials = 200;
  Numbers falsely;
  for (std::size_t trial = 0; trial < trials; ++trial) {
    const Numbers b = normals(rows);
    Data table = Data().add("b", b).add("real", sum(b, normals(rows), 0.3));
    for (int column = 0; column < 10; ++column) table.add(std::to_string(column), normals(rows));
    const Estimates found = session.estimate(
        {.data = table, .b = {"b"}, .each = true, .estimator = "gaussian", .permutations = 19});
    ASSERT_EQ(found.findings[0].a, Names({"real"}));
    EXPECT_EQ(found.findings[0].p_adjusted, 0.05);
    const auto nulls = std::span(found.findings).subspan(1);
    falsely.push_back(
        std::ranges::any_of(nulls, [](const auto& one) { return one.p_adjusted <= 0.2; }) ? 1 : 0);
  }
  EXPECT_NEAR(mean(falsely), 0.2, tolerance_of_share(0.2, trials));
}

TEST_F(Questions, ThoseThatCannotBeAskedAreRefused) {
  const Data table = people(50);
  const auto error = [&](const EstimateRequest& request) {
    return error_of<BadInput>([&] { session.estimate(request); });
  };
  EXPECT_TRUE(contains(error({.data = table}), "only ‹matrix›"));
  EXPECT_TRUE(contains(error({.data = table, .b = {"group"}, .pairs = true}), "goes with"));
  EXPECT_TRUE(
      contains(error({.data = table, .b = {"group"}, .each = true, .select = 1}), "only one of"));
  EXPECT_TRUE(contains(error({.data = table, .b = {"group"}, .select = 4}), "only 3 columns"));
  Data wide;
  for (int column = 0; column < 1500; ++column) wide.add(std::to_string(column), normals(3));
  EXPECT_TRUE(contains(error({.data = wide, .matrix = true}), "over the limit"));
  EXPECT_EQ(session.estimate({.data = table, .b = {"group"}, .estimator = "gaussian"})
                .findings[0]
                .a.size(),
            3);
}

TEST_F(Questions, AValueThatCannotBeTrustedComesWithItsCause) {
  const Numbers x = normals(2000);
  Numbers square;
  for (const double value : x) square.push_back(value * value);
  Numbers stray = sum(normals(2000), x);
  const Numbers huge = sum(Numbers(2000), stray, 1e4);
  stray[0] = 1e4;
  const Data table = Data().add("x", x).add("square", square).add("huge", huge).add("stray", stray);
  const auto warnings = [&](const char* b, const char* estimator, const Settings& settings) {
    std::string all;
    for (const Message& one :
         session.estimate({table, {"x"}, {b}, {}, false, estimator, settings}).warnings)
      all += one.text;
    return all;
  };
  EXPECT_TRUE(contains(warnings("square", "auto", {}), "may be a function of the other"));
  EXPECT_TRUE(
      contains(warnings("huge", "ksg", {{"preprocess", "none"}}), "scales are very unequal"));
  EXPECT_TRUE(
      contains(warnings("stray", "histogram", {{"binning", "width"}}), "one bin of \"stray\""));
  EXPECT_EQ(warnings("huge", "ksg", {}) + warnings("huge", "histogram", {{"binning", "width"}}),
            "");
}

TEST(Statement, ATestThatRejectsIsNotCalledConsistentWithZero) {
  for (const double p_value : {unknown, 0.2, 0.03}) {
    const Estimates::Finding found{{"a"}, {0.002, -0.002, 0.006, Interval::sampling}, p_value};
    std::ostringstream text;
    print_text(Estimates{{}, 0, {found}}, text);
    EXPECT_EQ(text.str().find("consistent with 0") == std::string::npos, p_value == 0.03);
  }
}

}  // namespace
}  // namespace leaklab::test
