#include <gtest/gtest.h>

#include <map>
#include <set>

#include "columns/gaps.hpp"
#include "resample/softmax.hpp"
#include "support/fitted.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

// `job` and `pay` tell of the secret, and `town` and `age` do not. Pay rises by 2 with each job.
Sample people(Lab& lab, std::size_t rows) {
  std::vector<std::vector<double>> values(6, std::vector<double>(rows));
  Random& random = lab.random();
  for (std::size_t row = 0; row < rows; ++row) {
    const double secret = values[0][row] = static_cast<double>(random.below(2));
    const double job = values[1][row] = secret + static_cast<double>(random.below(3));
    values[2][row] = (2 * job) + random.normal();
    values[3][row] = static_cast<double>(random.below(4));
    values[4][row] = static_cast<double>(20 + random.below(50));
    values[5][row] = values[4][row] > 50 ? 1 : 0;
  }
  Sample sample{categories(values[0], "s"), categories(values[1], "job"),
                categories(values[5], "senior")};
  sample.data.add("pay", values[2]);
  sample.data.add("town", values[3], ColumnType::categorical, {"n", "e", "s", "w"});
  sample.data.add("age", values[4], ColumnType::integer);
  return sample;
}

Frame resampled(Lab& lab, const Mechanism& mechanism, FrameView data) {
  return mechanism.decode(mechanism.apply(data, lab.context()), lab.context());
}

std::vector<double> numbers_in(const ColumnView& column) {
  std::vector<double> numbers = values_of(column);
  for (std::size_t row = 0; column.categorical() && row < numbers.size(); ++row) {
    numbers[row] = std::stod(column.level(column.code(row)));
  }
  return numbers;
}

double likeness(FrameView data, FrameView release, std::size_t column) {
  return correlation(numbers_in(data[column]), numbers_in(release[column]));
}

TEST(Softmax, TheKernelMatchesThePlainSums) {
  Random random(1);
  for (const std::size_t outputs : {1, 5, 37}) {
    resample::Features features{3};
    while (features.entries.size() < 3 * 5000) {
      features.entries.push_back(
          {static_cast<std::uint32_t>(random.below(7)), static_cast<float>(random.normal())});
    }
    linear::Matrix weights(7, outputs);
    for (double& weight : weights.values()) weight = 5 * random.normal();
    resample::Sums left = resample::softmax_sums(features, weights, 2);
    std::vector<double> shares(outputs);
    for (std::size_t row = 0; row < features.rows(); ++row) {
      left.log_normalisers -= resample::softmax(features[row], weights.values(), shares);
      for (const auto& [feature, value] : features[row]) {
        for (std::size_t i = 0; i < outputs; ++i) left.moments[feature][i] -= value * shares[i];
      }
    }
    EXPECT_NEAR(left.log_normalisers, 0, 0.01);
    for (const double rest : left.moments.values()) EXPECT_NEAR(rest, 0, 0.01);
  }
}

// If X is the secret bit, the best channel at 0.05 nats is erasure or a flip. The flip with
// probability 0.3432 gives a drawn bit the correlation (1 - 2 * 0.3432)² = 0.0983 with X.
TEST(Resample, FindsTheBestChannelForASecretBit) {
  Lab lab;
  const Sample rows = table_of({{2000, 0}, {0, 2000}});
  const Mechanism mechanism = fitted(lab, "resample", {{"max_leakage", 0.05}, {"margin", 0}}, rows);
  const double leakage = bracket_of(lab, mechanism, rows, Quantity::leakage).value;
  EXPECT_NEAR(leakage, 0.05, 0.001);
  EXPECT_NEAR(lab.metric("explained").value, 0.0983, 0.002);
  EXPECT_NEAR(likeness(rows.data, resampled(lab, mechanism, rows.data), 0), 0.0983,
              tolerance(1 / std::sqrt(4000)));
}

TEST(Resample, MeetsItsBudgetOnNewRowsAndKeepsTheLawAndWhatIsHarmless) {
  constexpr std::size_t count = 4000;
  for (const double budget : {0.02, 0.1}) {
    Lab lab;
    const Mechanism mechanism =
        fitted(lab, "resample", {{"max_leakage", budget}, {"cells", 16}}, people(lab, count));
    const Sample rows = people(lab, count);
    const double leakage = bracket_of(lab, mechanism, rows, Quantity::leakage).high;
    EXPECT_LE(leakage, budget);
    EXPECT_GT(leakage, budget / 4);
    const Frame release = resampled(lab, mechanism, rows.data);
    ASSERT_EQ(release.view().names(), rows.data.view().names());
    // Both the fit's rows and the draws add an error.
    const double error = std::sqrt(2.0 / count);
    const double job_variance = 0.25 + (2.0 / 3);
    const double pay_variance = (4 * job_variance) + 1;
    const double rho = 2 * std::sqrt(job_variance / pay_variance);
    const auto pay = values_of(release[1]);
    EXPECT_NEAR(mean(pay), 3, tolerance(error * std::sqrt(pay_variance)));
    EXPECT_NEAR(variance(pay), pay_variance, tolerance(error * std::sqrt(2) * pay_variance));
    EXPECT_NEAR(correlation(numbers_in(release[0]), pay), rho, tolerance(error * (1 - rho * rho)));
    EXPECT_NEAR(correlation(values_of(release[3]), pay), 0, tolerance(error));
    EXPECT_EQ(release[3].type(), ColumnType::integer);
    EXPECT_GT(likeness(rows.data, release, 3), 0.5);
  }
}

TEST(Resample, SpendsItsCellsOnWhatIsWeighed) {
  Lab lab;
  const Sample rows = people(lab, 2000);
  const auto with = [&](const Value& weights) {
    const Settings settings{{"max_leakage", 0.1}, {"cells", 4}, {"weights", weights}};
    return likeness(rows.data, resampled(lab, fitted(lab, "resample", settings, rows), rows.data),
                    3);
  };
  // Four equal bins explain 15/16 of a uniform number.
  EXPECT_NEAR(with(Value::table({{"age", 1000.0}})), 15.0 / 16, 0.015);
  EXPECT_NEAR(with(Value::table({{"age", 0.0}})), 0, tolerance(1 / std::sqrt(1000)));
}

TEST(Resample, ReleasesACellAloneThatTellsTheTarget) {
  Lab lab;
  const Sample rows = people(lab, 2000);
  const Mechanism mechanism = lab.mechanism(
      "resample", {{"max_leakage", 0.05}, {"cells", 2}, {"target_weight", 1}, {"decode", false}});
  mechanism.fit(rows.secret, rows.data, rows.target, lab.context());
  EXPECT_FALSE(mechanism.has(LEAKLAB_ABILITY_DECODE));
  const Frame release = mechanism.apply(rows.data, lab.context());
  ASSERT_EQ(release.view().names(), std::vector<std::string>{"cell"});
  EXPECT_GT(std::abs(correlation(values_of(release[0]), values_of(rows.target[0]))), 0.99);
}

// x and the kept k each say nothing of s = x xor k, and together all.
TEST(Resample, CountsWhatTheCellTellsTogetherWithAKeptColumn) {
  Lab lab;
  std::vector<std::vector<double>> bits(3, std::vector<double>(2000));
  for (std::size_t row = 0; row < 2000; ++row) {
    bits[0][row] = static_cast<double>(lab.random().below(2));
    bits[1][row] = static_cast<double>(lab.random().below(2));
    bits[2][row] = bits[0][row] != bits[1][row] ? 1 : 0;
  }
  Sample rows{categories(bits[2], "s"), categories(bits[0], "x"), {}};
  rows.data.add("k", bits[1], ColumnType::integer);
  const Settings settings{{"max_leakage", 0.1}, {"keep", std::vector<std::string>{"k"}}};
  const Mechanism mechanism = fitted(lab, "resample", settings, rows);
  const double leakage = bracket_of(lab, mechanism, rows, Quantity::leakage).high;
  EXPECT_LE(leakage, 0.1);
  EXPECT_GT(leakage, 0.05);
  EXPECT_EQ(values_of(resampled(lab, mechanism, rows.data)[1]), bits[1]);
}

TEST(Resample, HandsBackNeitherTheRowsNorTheRareValuesOfItsFit) {
  constexpr std::size_t count = 600;
  constexpr std::size_t width = 12;
  Lab lab;
  const auto draw = [&] {
    Sample rows = people(lab, count);
    for (std::size_t i = 0; i < width; ++i) {
      std::vector<double> codes(count);
      for (double& code : codes) code = static_cast<double>(lab.random().below(6));
      rows.data.builder().copy(categories(codes, "c" + std::to_string(i)).view());
    }
    std::vector<double> ids(count);
    std::iota(ids.begin(), ids.end(), 0.0);
    rows.data.builder().copy(categories(ids, "id").view());
    return rows;
  };
  const Sample members = draw();
  const Sample others = draw();
  const Mechanism mechanism = fitted(lab, "resample", {{"max_leakage", 0.2}}, members);
  const Frame release = resampled(lab, mechanism, draw().data);
  EXPECT_TRUE(lab.warned(R"(100% of "id")"));
  EXPECT_EQ(release[4 + width].levels(), std::vector<std::string>{"*"});
  const std::set<double> pays(members.data[1].values().begin(), members.data[1].values().end());
  for (const double pay : values_of(release[1])) EXPECT_FALSE(pays.contains(pay));

  // For each row, the most columns in which a released row agrees with it.
  std::vector<std::vector<double>> released(width);
  for (std::size_t i = 0; i < width; ++i) released[i] = numbers_in(release[4 + i]);
  const auto closest = [&](FrameView table) {
    std::vector<double> best(count);
    for (std::size_t pair = 0; pair < count * count; ++pair) {
      double same = 0;
      for (std::size_t i = 0; i < width; ++i) {
        same += table[4 + i][pair / count] == released[i][pair % count] ? 1 : 0;
      }
      best[pair / count] = std::max(best[pair / count], same);
    }
    return best;
  };
  const auto outside = closest(others.data);
  EXPECT_NEAR(mean(closest(members.data)), mean(outside),
              std::sqrt(2) * tolerance_of_mean(outside));
}

// Only the parities of two columns go together, so whatever else their table shows is chance.
TEST(Resample, LearnsThePatternOfALargeTableAndNotItsAccidents) {
  constexpr std::size_t count = 6000;
  constexpr std::size_t levels = 20;
  Lab lab;
  std::vector<std::vector<double>> values(2, std::vector<double>(count));
  for (std::size_t row = 0; row < count; ++row) {
    const std::size_t first = lab.random().below(levels);
    const std::size_t flip = lab.random().uniform() < 0.1 ? 1 : 0;
    values[0][row] = static_cast<double>(first);
    values[1][row] =
        static_cast<double>((2 * lab.random().below(levels / 2)) + ((first + flip) % 2));
  }
  Sample rows{people(lab, count).secret, categories(values[0], "a"), {}};
  rows.data.builder().copy(categories(values[1], "b").view());
  // The share of equal parities, and each entry's distance from the law in standard errors.
  const auto summary = [&](FrameView table) {
    const std::vector<double> a = numbers_in(table[0]);
    const std::vector<double> b = numbers_in(table[1]);
    std::vector<double> errors(levels * levels);
    for (std::size_t row = 0; row < count; ++row) {
      ++errors[static_cast<std::size_t>((a[row] * levels) + b[row])];
    }
    double equal = 0;
    for (std::size_t i = 0; i < errors.size(); ++i) {
      const bool same = ((i / levels) + i) % 2 == 0;
      const double expected = (same ? 1.8 : 0.2) * count / (levels * levels);
      if (same) equal += errors[i] / count;
      errors[i] = (errors[i] - expected) / std::sqrt(expected);
    }
    return std::pair(equal, errors);
  };
  const auto echo_with = [&](const Settings& settings) {
    const auto [equal, errors] =
        summary(resampled(lab, fitted(lab, "resample", settings, rows), rows.data));
    EXPECT_NEAR(equal, 0.9, tolerance_of_share(0.9, count / 2));
    return correlation(errors, summary(rows.data).second);
  };
  // A model that copies d of the 400 freedoms has errors that correlate by d / √(400 (400 + d))
  // with the table's. The margins and one pattern have 75.
  const double error = 1.0 / levels;
  EXPECT_NEAR(echo_with({{"cells", 1}}), 75 / std::sqrt(400.0 * 475), tolerance(error));
  EXPECT_GT(echo_with({{"cells", 1}, {"min_signal", 0}}), std::sqrt(0.5) - tolerance(error));
}

TEST(Resample, LosesNoTrendForBeingTooWeakToBeAPattern) {
  constexpr std::size_t count = 4000;
  constexpr double rho = 0.2;
  Lab lab;
  std::vector<double> x(count);
  std::vector<double> y(count);
  for (std::size_t row = 0; row < count; ++row) {
    x[row] = lab.random().normal();
    y[row] = (rho * x[row]) + (std::sqrt(1 - (rho * rho)) * lab.random().normal());
  }
  Sample rows{people(lab, count).secret, {}, {}};
  rows.data.add("x", x);
  rows.data.add("y", y);
  const auto trend_with = [&](const Settings& settings) {
    const Frame release = resampled(lab, fitted(lab, "resample", settings, rows), rows.data);
    return correlation(values_of(release[0]), values_of(release[1]));
  };
  EXPECT_NEAR(trend_with({{"cells", 1}}), trend_with({{"cells", 1}, {"min_signal", 0}}),
              tolerance(std::sqrt(2.0 / count)));
}

TEST(Resample, KeepsARuleBetweenColumnsOfManyLevels) {
  constexpr std::size_t count = 3000;
  Lab lab;
  std::vector<double> towns(count);
  std::vector<double> states(count);
  for (std::size_t row = 0; row < count; ++row) {
    towns[row] = static_cast<double>(lab.random().below(100));
    states[row] = std::floor(towns[row] / 5);
  }
  Sample rows{people(lab, count).secret, categories(towns, "town"), {}};
  rows.data.builder().copy(categories(states, "state").view());
  const Frame release = resampled(lab, fitted(lab, "resample", {{"cells", 1}}, rows), rows.data);
  towns = numbers_in(release[0]);
  states = numbers_in(release[1]);
  double misplaced = 0;
  for (std::size_t row = 0; row < count; ++row) {
    misplaced += states[row] != std::floor(towns[row] / 5) ? 1 : 0;
  }
  EXPECT_LT(misplaced / count, 0.02);
}

TEST(Resample, EndlessSmoothingLeavesColumnsIndependent) {
  constexpr std::size_t count = 1000;
  Lab lab;
  const Sample rows = people(lab, count);
  const Mechanism mechanism = fitted(lab, "resample", {{"cells", 2}, {"smoothing", 1e6}}, rows);
  const Frame release = resampled(lab, mechanism, rows.data);
  EXPECT_NEAR(correlation(numbers_in(release[0]), values_of(release[1])), 0,
              tolerance(1 / std::sqrt(count)));
}

TEST(Resample, DrawsGapsWhereTheTableHasThem) {
  constexpr std::size_t count = 2000;
  Lab lab;
  Sample rows = people(lab, count);
  for (std::size_t row = 0; row < count; ++row) {
    if (rows.data[2][row] == 0) rows.data.own_values(1)[row] = unknown;  // no pay in the north
  }
  columns::mark_gaps(rows.data);
  const Frame release = resampled(
      lab, fitted(lab, "resample", {{"max_leakage", 0.05}, {"cells", 4}}, rows), rows.data);
  const std::vector<bool> gaps = columns::marked_rows(release, "pay");
  double drawn = 0;
  double misplaced = 0;
  for (std::size_t row = 0; row < count; ++row) {
    drawn += gaps[row] ? 1 : 0;
    misplaced += gaps[row] != (release[2].level(release[2].code(row)) == "n") ? 1 : 0;
  }
  EXPECT_NEAR(drawn / count, 0.25, tolerance_of_share(0.25, count / 2));
  EXPECT_LT(misplaced / count, 0.01);
}

TEST(Resample, SavesItsFitAndSurvivesDamageToIt) {
  Lab lab;
  const Sample rows = people(lab, 200);
  const Mechanism mechanism = fitted(lab, "resample", {{"max_leakage", 0.3}}, rows);
  expect_state_survives(lab, "resample", mechanism, rows.data);
  const std::string saved = mechanism.save(lab.context());
  const Mechanism loaded = lab.mechanism("resample");
  loaded.load(saved, lab.context());
  EXPECT_EQ(loaded.save(lab.context()), saved);
  int refused = 0;
  for (int trial = 0; trial < 300; ++trial) {
    std::string damaged = saved;
    char& byte = damaged[lab.random().below(damaged.size())];
    byte = static_cast<char>(byte ^ static_cast<int>(1 + lab.random().below(255)));
    try {
      loaded.load(damaged, lab.context());
      for (const ColumnView column : resampled(lab, loaded, rows.data.view().head(20))) {
        for (const double value : column.values()) ASSERT_TRUE(std::isfinite(value));
      }
    } catch (const BadInput&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
}

TEST(Resample, RefusesSettingsThatTheTableCannotMeet) {
  Lab lab;
  const auto error = [&](const Settings& settings, std::size_t rows = 100) {
    return error_of<BadInput>([&] { fitted(lab, "resample", settings, people(lab, rows)); });
  };
  using Names = std::vector<std::string>;
  EXPECT_TRUE(contains(error({{"keep", Names{"wage"}}}), "job, pay, town, age"));
  EXPECT_TRUE(contains(error({{"keep", Names{"job", "pay", "town", "age"}}}), "not in \"keep\""));
  EXPECT_TRUE(contains(error({{"weights", Value::table({{"wage", 2.0}})}}), "\"wage\""));
  EXPECT_TRUE(contains(error({{"target_weight", 1}}), "needs a target"));
  EXPECT_TRUE(contains(error({}, 10), "needs 20 rows"));
  EXPECT_EQ(error({{"keep", Names{"job"}}, {"max_leakage", 0.01}}), "no error");
  EXPECT_TRUE(lab.warned("uses up the budget by itself"));
}

}  // namespace
}  // namespace leaklab::test
