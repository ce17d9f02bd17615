// Series and many rows a person, in estimates and their tests.
#include "library/dependent_rows.hpp"

namespace leaklab::test {
namespace {

TEST_F(DependentRows, SlowSeriesAreConsistentWithZeroAndALinkIsStillFound) {
  constexpr std::size_t rows = 6000;
  constexpr double independent_rows = rows * (1 - (0.95 * 0.95)) / (1 + (0.95 * 0.95));
  const Numbers a = series(rows, 0.95);
  const Numbers other = series(rows, 0.95);
  for (const char* estimator : {"ksg", "gaussian"}) {
    const auto found = [&](double correlation) {
      return ask({.data = Data().add("a", a).add("b", mixed(a, other, correlation)),
                  .estimator = estimator,
                  .serial = true})
          .estimate;
    };
    EXPECT_LE(found(0).low, 0) << estimator;
    const Estimate linked = found(0.8);
    const double error = 0.8 / std::sqrt(independent_rows);
    EXPECT_NEAR(linked.value, normal_nats(0.8), tolerance(error)) << estimator;
    EXPECT_GT(linked.high - linked.low, 2 * error) << estimator;
    EXPECT_LT(linked.high - linked.low, 10 * error) << estimator;
  }
}

TEST_F(DependentRows, PeopleCountAndNotTheirRows) {
  const Numbers person = persons(300, 8);
  const Numbers a = visits(person, 0.99);
  const Numbers other = visits(person, 0.99);
  const auto found = [&](double correlation, const std::string& group) {
    const Data table =
        Data().add("a", a).add("b", mixed(a, other, correlation)).add("person", person);
    return ask({.data = table, .estimator = "ksg", .group = group}).estimate;
  };
  EXPECT_GT(found(0, "").low, 0);
  EXPECT_LE(found(0, "person").low, 0);
  // Unequal sizes cost a quarter of the people, and neighbours add a variance of about 0.4.
  EXPECT_NEAR(found(0.8, "person").value, normal_nats(0.8),
              tolerance(std::sqrt((0.64 + 0.4) / 225)));
}

TEST_F(DependentRows, DeclaringIndependentRowsDependentKeepsTheValue) {
  const Numbers person = persons(40, 20);
  const Numbers a = series(person.size(), 0);
  const Data table =
      Data().add("a", a).add("b", mixed(a, series(a.size(), 0), 0.5)).add("person", person);
  const double plain = ask({.data = table, .estimator = "ksg"}).estimate.value;
  EXPECT_EQ(ask({.data = table, .estimator = "ksg", .serial = true}).estimate.value, plain);
  EXPECT_EQ(ask({.data = table, .estimator = "ksg", .group = "person"}).estimate.value, plain);
}

TEST_F(DependentRows, GivenThePersonOnlyWhatDiffersWithinCounts) {
  const Numbers person = persons(20, 100);
  const Numbers a = visits(person, 0.9);
  const Data table =
      Data().add("a", a).add("b", mixed(a, visits(person, 0.9), 0.8)).add("person", person);
  for (const bool serial : {false, true}) {
    const auto found = ask({.data = table,
                            .given = {"person"},
                            .estimator = "gaussian",
                            .reading = {{"types", Value::table({{"person", "categorical"}})}},
                            .group = "person",
                            .serial = serial});
    EXPECT_NEAR(found.estimate.value, normal_nats(0.8), tolerance(0.8 / std::sqrt(person.size())));
  }
}

TEST_F(DependentRows, TooFewGroupsOrTooSlowASeriesClaimNothing) {
  const Numbers person = persons(6, 100);
  const Data few =
      Data().add("a", visits(person, 0.99)).add("b", visits(person, 0.99)).add("person", person);
  const auto grouped = ask({.data = few, .estimator = "ksg", .group = "person"});
  EXPECT_LE(grouped.estimate.low, 0);
  EXPECT_TRUE(says(grouped.warnings, "too few"));
  const Data slow = Data().add("a", series(500, 0.9999)).add("b", series(500, 0.9999));
  EXPECT_LE(ask({.data = slow, .estimator = "ksg", .serial = true}).estimate.low, 0);
}

TEST_F(DependentRows, TestsKeepTheirLevelOnSeries) {
  expect_level([&] {
    return EstimateRequest{.data = Data().add("a", series(400, 0.9)).add("b", series(400, 0.9)),
                           .serial = true};
  });
}

TEST_F(DependentRows, TestsKeepTheirLevelOnUnequalGroupsWithAConstantSide) {
  expect_level([&] {
    const Numbers person = persons(30, 8);
    return EstimateRequest{.data = Data()
                                       .add("a", signs(visits(person, 1)))
                                       .add("b", visits(person, 0.4))
                                       .add("person", person),
                           .group = "person"};
  });
}

TEST_F(DependentRows, TestsKeepTheirLevelOnCategoriesGivenACommonCause) {
  expect_level([&] {
    const auto cause = signs(series(600, 0.9));
    const auto effect = [&] {
      Numbers values = series(cause.size(), 0.9);
      for (std::size_t row = 0; row < values.size(); ++row)
        values[row] += cause[row] == "low" ? -0.5 : 0.5;
      return signs(values);
    };
    return EstimateRequest{.data = Data().add("a", effect()).add("b", effect()).add("c", cause),
                           .given = {"c"},
                           .serial = true};
  });
}

TEST_F(DependentRows, AnEstimatorThatKnowsNoBlocksGetsOneRowOfEachAndBoundsNothing) {
  const Numbers person = persons(40, 5);
  const Data table = Data().add("a", person).add("b", visits(person, 0.9)).add("person", person);
  const Estimate found = ask({.data = table, .estimator = "witness", .group = "person"}).estimate;
  ASSERT_GT(Witness::seen.size(), 1U);
  for (const auto& rows : Witness::seen)
    EXPECT_EQ(std::set(rows.begin(), rows.end()).size(), rows.size());
  EXPECT_DOUBLE_EQ(found.high, 1.5);
  EXPECT_EQ(found.evidence.kind, Evidence::Kind::estimate);
}

TEST_F(DependentRows, UndeclaredOnesDrawAWarningAndSortedOnesDoNot) {
  const auto warns = [&](const Numbers& a, const auto& b) {
    return says(ask({.data = Data().add("a", a).add("b", b), .estimator = "histogram"}).warnings,
                "‹serial›");
  };
  const Numbers person = persons(50, 20);
  EXPECT_TRUE(warns(series(1000, 0.9), series(1000, 0.9)));
  EXPECT_TRUE(warns(visits(person, 0.9), signs(visits(person, 1))));
  EXPECT_FALSE(warns(series(1000, 0.9), series(1000, 0)));
  for (const double correlation : {0.0, 0.7, 0.99, 0.9999}) {
    Numbers sorted = series(1000, 0);
    std::ranges::sort(sorted);
    const auto follower = [&] { return mixed(sorted, series(1000, 0), correlation); };
    EXPECT_FALSE(warns(sorted, follower())) << correlation;
    EXPECT_FALSE(warns(follower(), follower())) << correlation;
    EXPECT_FALSE(warns(follower(), signs(sorted))) << correlation;
  }
}

TEST_F(DependentRows, TransferEntropyHasItsDirectionAndItsLag) {
  constexpr std::size_t rows = 4000;
  TransferRequest request{
      .data = coupled(rows), .from = {"a"}, .to = {"b"}, .lag = 2, .permutations = 9};
  const Estimates found = session.transfer(request);
  EXPECT_NEAR(found.estimate().value, normal_nats(0.6), tolerance(std::sqrt((0.36 + 0.4) / rows)));
  EXPECT_EQ(found.findings[0].p_value, 0.1);
  EXPECT_EQ(found.rows, rows - 2);
  request.lag = 1;
  EXPECT_NEAR(session.transfer(request).estimate().value, 0, tolerance(std::sqrt(0.4 / rows)));
  std::swap(request.from, request.to);
  request.history = 3;
  request.estimator = "gaussian";
  EXPECT_NEAR(session.transfer(request).estimate().value, 0, tolerance(1.0 / rows));
}

TEST_F(DependentRows, LagsCrossNeitherGapsNorRecordings) {
  // Two recordings take turns, and in each b repeats the a before it.
  std::string text = "who,a,b\n";
  std::array<std::uint64_t, 2> last{};
  for (std::size_t row = 0; row < 2000; ++row) {
    const std::uint64_t bit = random.below(2);
    text += std::to_string(row % 2) + "," + (row % 7 == 3 ? "" : std::to_string(bit)) + "," +
            std::to_string(std::exchange(last.at(row % 2), bit)) + "\n";
  }
  const Workspace folder;
  const Data file(folder.write("two.csv", text));
  const double error = 1.0 / 1000;
  EXPECT_NEAR(
      ask({.data = file, .estimator = "histogram", .group = "who", .lag = 1}).estimate.value,
      std::log(2), tolerance(error));
  EXPECT_NEAR(
      ask({.data = file, .estimator = "histogram", .group = "who", .lag = -1}).estimate.value, 0,
      tolerance(error));
  // A row of bare delimiters is a moment too.
  EXPECT_EQ(ask({.data = Data(folder.write("bare.csv", "a,b\n1,2\n2,1\n,\n1,1\n2,2\n1,2\n")),
                 .estimator = "histogram",
                 .lag = 1})
                .rows,
            3U);
}

TEST_F(DependentRows, BadRequestsSayWhatIsWrong) {
  const Data table = coupled(50).add("one", Numbers(50, 1)).add("gap", [] {
    Numbers values(50, 1);
    values[6] = unknown;
    return values;
  }());
  const auto error = [&](EstimateRequest request) {
    request.estimator = "ksg";
    return error_of<BadInput>([&] { ask(request); });
  };
  EXPECT_TRUE(contains(error({.data = table, .group = "one"}), "all rows are in one"));
  EXPECT_TRUE(contains(error({.data = table, .group = "gap"}), "gap in row 7"));
  EXPECT_TRUE(contains(error({.data = table, .lag = -50}), "too few for a ‹lag› of -50"));
  EXPECT_TRUE(
      contains(error_of<BadInput>([&] { session.transfer({table, {"a"}, {"a"}}); }), "both in"));
  EXPECT_TRUE(contains(error_of<BadInput>([&] { session.transfer({table, {"a"}, {"b"}, 0}); }),
                       "‹history›"));
}

}  // namespace
}  // namespace leaklab::test
