// The statistics behind `query`, from real files: their accuracy, intervals and privacy.
#include <gtest/gtest.h>

#include <functional>
#include <numeric>

#include "query/plan.hpp"
#include "support/lab.hpp"
#include "support/statistics.hpp"
#include "support/workspace.hpp"

namespace leaklab::test {
namespace {

using namespace query;
constexpr exact::Bounds bounds{-100, 10};

std::unique_ptr<Statistic> statistic_named(const std::string& name, Privacy privacy) {
  if (name == "count") return make_count(privacy);
  if (name == "histogram") return make_histogram({-100, -50, 10}, bounds, privacy);
  if (name == "sum") return make_sum(bounds, privacy);
  if (name == "mean") return make_mean(bounds, privacy);
  if (name == "variance") return make_variance(bounds, privacy);
  return make_quantiles({0.5}, bounds, 2, privacy);
}

struct QueryStatistic : testing::TestWithParam<std::string> {
  using Pair = std::array<std::string, 2>;

  std::vector<std::vector<Answer>> ask(const std::string& rows, Privacy privacy,
                                       std::size_t times) {
    survey.questions.front().statistic = statistic_named(GetParam(), privacy);
    Tally tally(folder.write("t.csv", "x,team,who\n" + rows), survey);
    tally.read_rows();
    std::vector<std::vector<Answer>> answers(times);
    for (auto& all : answers) {
      for (const auto& group : tally.answer(0, lab.random())) {
        all.insert(all.end(), group.begin(), group.end());
      }
    }
    return answers;
  }

  // Whether all that a query shows, down to its bits, refutes epsilon = 1 on any of the pairs.
  bool accused(const std::vector<Pair>& pairs, Privacy privacy) {
    constexpr std::size_t draws = 15000;
    const double confidence = 1 - (0.001 / static_cast<double>(pairs.size()));
    return std::ranges::any_of(pairs, [&](const Pair& tables) {
      std::vector<double> sides;
      std::vector<std::vector<double>> outputs;
      for (const int side : {0, 1}) {
        for (const auto& answers : ask(tables[side], privacy, draws)) {
          sides.push_back(side);
          outputs.resize(3 * answers.size());
          for (std::size_t i = 0; i < answers.size(); ++i) {
            outputs[3 * i].push_back(answers[i].value);
            outputs[3 * i + 1].push_back(answers[i].low);
            outputs[3 * i + 2].push_back(answers[i].high);
          }
        }
      }
      const Frame secret = categories(sides);
      const Frame release = numbers(outputs);
      lab.measure("dp_audit", {{"claim", 1}, {"bits", true}, {"confidence", confidence}})
          .measure({secret, {}, release}, lab.context());
      return lab.metric("violated").value == 1;
    });
  }

  Lab lab;
  Workspace folder;
  Survey survey{.questions = {{.column = "x"}}};
};

const std::string three = "-90,a,p\n-90,a,q\n-90,b,r\n";
const std::vector<QueryStatistic::Pair> row_neighbours{
    {"", "-100,a,p\n"},           {"", "-1e308,a,p\n"},          {"10,a,p\n", "10,a,p\n1e9,a,q\n"},
    {three, three + "nan,a,s\n"}, {three, "-500,a,s\n" + three}, {three, "\"-100,a,s\n" + three}};

TEST_P(QueryStatistic, KeepsItsEpsilon) { EXPECT_FALSE(accused(row_neighbours, {1})); }

TEST_P(QueryStatistic, IsCaughtWhenItsNoiseIsQuartered) {
  EXPECT_TRUE(accused(row_neighbours, {4}));
}

TEST_P(QueryStatistic, ProtectsAPersonWithRowsInSeveralGroups) {
  survey = {{{.column = "x", .by = {{"team", {"a", "b"}}}}}, "who", 2};
  std::string busy;
  for (int i = 0; i < 6; ++i) busy += "-100,a,s\n-100,b,s\n";
  EXPECT_FALSE(accused({{three, busy + three}}, {1, 2}));
}

TEST_P(QueryStatistic, ItsIntervalHoldsTheExactAnswer) {
  constexpr std::size_t times = 2000;
  for (const int count : {1, 9, 41, 2001}) {
    for (const double power : {1.0, 30.0}) {
      std::vector<double> values;
      std::string rows;
      for (int i = 0; i < count; ++i) {
        values.push_back(std::round(-100 + 110 * std::pow((i + 0.5) / count, power)));
        rows += std::to_string(values.back()) + ",a,p\n";
      }
      const double centre = std::reduce(values.begin(), values.end()) / count;
      double spread = 0;
      for (const double value : values) spread += (value - centre) * (value - centre) / count;
      const std::map<std::string, double> truths{
          {"count", count},
          {"histogram", std::ranges::count_if(values, [](double x) { return x < -50; })},
          {"sum", std::reduce(values.begin(), values.end())},
          {"mean", centre},
          {"variance", spread},
          {"quantile", values[count / 2]}};
      const double truth = truths.at(GetParam());
      double held = 0;
      for (const auto& answers : ask(rows, {1}, times)) {
        held += answers[0].low <= truth && truth <= answers[0].high;
      }
      const double slack = tolerance_of_share(0.95, times);
      EXPECT_GE(held / times, 0.95 - slack) << count << " rows, power " << power;
      // Away from the bounds, these intervals are no wider than they need be.
      const bool tight = GetParam() == "sum" || GetParam() == "mean" || GetParam() == "variance";
      if (tight && count == 2001 && power == 1) {
        EXPECT_LE(held / times, 0.96 + slack);
      }
    }
  }
}

TEST_P(QueryStatistic, GivesNumbersAtAnyEpsilon) {
  for (const double epsilon : {1e-300, 1e-12, 1e300}) {
    for (const std::string& rows : {std::string(), three}) {
      for (const auto& answers : ask(rows, {epsilon, 1e6}, 20)) {
        EXPECT_TRUE(std::isfinite(answers[0].value));
        EXPECT_TRUE(answers[0].low <= answers[0].value && answers[0].value <= answers[0].high);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Each, QueryStatistic,
                         testing::Values("count", "histogram", "sum", "mean", "variance",
                                         "quantile"),
                         [](const auto& test) { return test.param; });

// The errors that a dry run states, against those of the noise that is drawn.
struct StatedError : testing::TestWithParam<std::string> {
  static constexpr std::size_t draws = 4000;

  void draw_errors(const std::vector<double>& values, double truth) {
    const auto rows = static_cast<double>(values.size());
    std::vector<std::int64_t> totals(statistic->total_count());
    for (const double value : values) statistic->add(value, totals);
    for (std::size_t draw = 0; draw < draws; ++draw) {
      const double answer = statistic->answer(totals, random).front().value;
      double error = std::abs(answer - truth);
      if (stated.scale == NoiseError::Scale::value_by_n) error *= rows;
      if (stated.scale == NoiseError::Scale::ranks) {
        const auto [first, last] = std::ranges::equal_range(values, answer);
        error = std::max({0.0, static_cast<double>(first - values.begin()) - (rows / 2),
                          (rows / 2) - static_cast<double>(last - values.begin())});
      }
      errors.push_back(error);
    }
  }

  double share_within() const {
    const auto held = std::ranges::count_if(errors, [&](double e) { return e <= stated.within; });
    return static_cast<double>(held) / draws;
  }

  double truth_of(const std::vector<double>& values) const {
    const auto rows = static_cast<double>(values.size());
    const std::map<std::string, double> truths{
        {"count", rows},
        {"histogram", std::ranges::count_if(values, [](double x) { return x < -50; })},
        {"sum", std::reduce(values.begin(), values.end())},
        {"mean", mean(values)},
        {"variance", variance(values) * (rows - 1) / rows},
        {"quantile", 0}};
    return truths.at(GetParam());
  }

  Privacy privacy{0.06, 3};
  std::unique_ptr<Statistic> statistic = GetParam() == "quantile"
                                             ? make_quantiles({0.5}, bounds, 0.125, privacy)
                                             : statistic_named(GetParam(), privacy);
  NoiseError stated = statistic->errors().front();
  std::vector<double> errors;
  Random random{5};
};

TEST_P(StatedError, IsTheMeanErrorOfEvenlySpreadValues) {
  constexpr int rows = 3520;  // four to a point of the quantile's grid
  std::vector<double> values(rows);
  for (int i = 0; i < rows; ++i) values[i] = bounds.low + (bounds.width() * (i + 0.5) / rows);
  draw_errors(values, truth_of(values));
  EXPECT_NEAR(mean(errors), stated.expected, tolerance_of_mean(errors));
  const double slack = tolerance_of_share(0.95, draws);
  EXPECT_GE(share_within(), 0.95 - slack);
  if (stated.scale == NoiseError::Scale::value) {
    EXPECT_LE(share_within(), 0.95 + slack);
  }
}

TEST_P(StatedError, HoldsValuesThatCrowdAtABound) {
  std::vector<double> values(20000, bounds.low);
  std::fill(values.end() - 1000, values.end(), bounds.high);
  draw_errors(values, truth_of(values));
  EXPECT_GE(share_within(), 0.95 - tolerance_of_share(0.95, draws));
}

INSTANTIATE_TEST_SUITE_P(Each, StatedError,
                         testing::Values("count", "histogram", "sum", "mean", "variance",
                                         "quantile"),
                         [](const auto& test) { return test.param; });

TEST(QueryShares, AddUpToTheEpsilonExactlyAndFollowTheWeights) {
  Random random(2);
  for (const char* text : {"1", "0.3", "1e-200", "7e200", "0.99999999999999999999999"}) {
    const Amount epsilon = Amount::parse(text);
    for (int trial = 0; trial < 40; ++trial) {
      std::vector<double> weights(1 + random.below(30));
      for (double& weight : weights) weight = std::pow(10, (12 * random.uniform()) - 6);
      const double total = std::reduce(weights.begin(), weights.end());
      const std::vector<Amount> shares = shares_of(epsilon, weights);
      EXPECT_EQ(std::accumulate(shares.begin(), shares.end(), Amount()), epsilon);
      for (std::size_t i = 0; i < shares.size(); ++i) {
        EXPECT_NEAR(shares[i].rounded_down() / epsilon.rounded_down() * total / weights[i], 1,
                    1e-9);
      }
    }
  }
  EXPECT_EQ(shares_of(0.6, {1, 2, 3}), (std::vector<Amount>{0.1, 0.2, 0.3}));
}

TEST(QuerySum, TakesItsSensitivityFromTheLargerBound) {
  Random random(1);
  const auto sum = make_sum(bounds, {1});
  std::vector<double> errors;
  errors.reserve(20000);
  for (int i = 0; i < 20000; ++i) {
    errors.push_back(std::abs(sum->answer(std::vector<std::int64_t>{0}, random)[0].value));
  }
  EXPECT_NEAR(mean(errors), 100, tolerance_of_mean(errors));
}

}  // namespace
}  // namespace leaklab::test
