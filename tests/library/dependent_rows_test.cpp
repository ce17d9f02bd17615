// Series and many rows a person, in estimates, tests, attacks and fits.
#include <cmath>
#include <set>

#include "library/people.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

using Numbers = std::vector<double>;

double normal_nats(double correlation) { return -0.5 * std::log1p(-correlation * correlation); }

bool says(const std::vector<std::string>& texts, std::string_view part) {
  return std::ranges::any_of(texts, [&](const std::string& text) { return contains(text, part); });
}

// An estimator and a mechanism that know nothing of blocks, and note whose rows they are given.
struct Witness {
  static constexpr auto name = "witness";
  static constexpr auto summary = "For tests";
  static inline std::vector<std::multiset<double>> seen;

  static void note(FrameView rows) {
    seen.emplace_back(rows[0].values().begin(), rows[0].values().end());
  }

  static Estimate estimate(FrameView a, FrameView /*b*/, Context& /*context*/) {
    note(a);
    return {1, 0.5, 1.5, Interval::bound};
  }
  static void fit(FrameView /*secret*/, FrameView data, FrameView /*target*/,
                  Context& /*context*/) {
    note(data);
  }
  static void apply(FrameView data, const FrameBuilder& release, Context& /*context*/) {
    release.copy(data);
  }
  static void measure(const Cell& cell, Context& context) {
    note(cell.data);
    context.metric({"one", 1, "", 0.5, 1.5, Interval::sampling});
  }
};

class DependentRows : public testing::Test {
 protected:
  DependentRows() {
    Witness::seen.clear();
    for (const Kind kind : {Kind::estimator, Kind::mechanism, Kind::measure})
      session.add_plugin<Witness>(kind);
  }

  Numbers series(std::size_t rows, double memory) {
    Numbers values{random.normal()};
    while (values.size() < rows) {
      values.push_back((memory * values.back()) +
                       (std::sqrt(1 - (memory * memory)) * random.normal()));
    }
    return values;
  }

  // The person of each row, with 1 to 2 `size` - 1 rows each.
  Numbers persons(std::size_t count, std::size_t size) {
    Numbers person;
    for (std::size_t one = 0; one < count; ++one) {
      person.insert(person.end(), 1 + random.below((2 * size) - 1), static_cast<double>(one));
    }
    return person;
  }

  Numbers visits(const Numbers& person, double shared) {
    const Numbers own = series(person.size(), 0);
    Numbers values;
    for (const double one : person) {
      values.push_back((std::sqrt(shared) * own[static_cast<std::size_t>(one)]) +
                       (std::sqrt(1 - shared) * random.normal()));
    }
    return values;
  }

  static Numbers mixed(const Numbers& first, Numbers other, double correlation) {
    for (std::size_t row = 0; row < other.size(); ++row) {
      other[row] =
          (correlation * first[row]) + (std::sqrt(1 - (correlation * correlation)) * other[row]);
    }
    return other;
  }

  static std::vector<std::string> signs(const Numbers& values) {
    std::vector<std::string> labels;
    labels.reserve(values.size());
    for (const double value : values) labels.emplace_back(value < 0 ? "low" : "high");
    return labels;
  }

  static Numbers times(std::size_t rows) {
    Numbers values(rows);
    std::iota(values.begin(), values.end(), 0.0);
    return values;
  }

  // b follows the a of two rows before, and its own past; its news has correlation 0.6 with that a.
  Data coupled(std::size_t rows) {
    const Numbers a = series(rows, 0);
    Numbers b = series(rows, 0);
    for (std::size_t t = 2; t < rows; ++t)
      b[t] = (0.5 * b[t - 1]) + (0.6 * a[t - 2]) + (0.8 * b[t]);
    return Data().add("a", a).add("b", b);
  }

  Estimates::Finding ask(EstimateRequest request) const {
    request.a = {"a"};
    request.b = {"b"};
    return session.estimate(request).findings.at(0);
  }

  // A test at 20% needs few shuffles, and few trials to show a wrong level.
  template <class Draw>
  void expect_level(const Draw& draw) {
    constexpr std::size_t trials = 150;
    Numbers rejected;
    for (std::size_t trial = 0; trial < trials; ++trial) {
      EstimateRequest request = draw();
      request.estimator = "gaussian";
      request.settings = {{"interval", false}};
      request.permutations = 4;
      request.seed = trial;
      rejected.push_back(ask(request).p_value <= 0.2 ? 1 : 0);
    }
    EXPECT_NEAR(mean(rejected), 0.2, tolerance_of_share(0.2, trials));
  }

  static SpecInput spec(const Data& table, const std::string& keys, const std::string& rest) {
    return {
        .text = "source = { use = 'table', path = 'rows', secret = ['s'], " + keys + " }\n" + rest,
        .tables = {{"rows", table}}};
  }

  Random random{5};
  Session session;
};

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

TEST_F(DependentRows, NoPersonIsBothFittedOnAndJudged) {
  const Numbers person = persons(30, 10);
  const Data table = Data().add("x", person).add("s", signs(visits(person, 1))).add("who", person);
  const RunOutcome outcome =
      session.run({.spec = spec(table, "group = 'who'",
                                "[[mechanism]]\nuse = 'witness'\n[[measure]]\nuse = 'witness'")});
  ASSERT_EQ(Witness::seen.size(), 2U);
  EXPECT_EQ(Witness::seen[0].size() + Witness::seen[1].size(), person.size());
  for (const double one : Witness::seen[0]) EXPECT_FALSE(Witness::seen[1].contains(one));
  EXPECT_EQ(outcome.results.cells.at(0).rows.at(0).interval, Interval::none);
}

TEST_F(DependentRows, AFitKeepsItsDistanceFromTheJudgedTimes) {
  const Data table = Data().add("t", times(2000)).add("s", signs(series(2000, 0.9)));
  session.run({.spec = spec(table, "serial = true",
                            "[[mechanism]]\nuse = 'witness'\n[[measure]]\nuse = 'witness'")});
  ASSERT_EQ(Witness::seen.size(), 2U);
  for (const double time : Witness::seen[0]) {
    EXPECT_EQ(Witness::seen[1].lower_bound(time - 10), Witness::seen[1].upper_bound(time + 10));
  }
}

TEST_F(DependentRows, AnAttackGainsNothingByRecognisingAPerson) {
  const Numbers person = persons(200, 8);
  const Data table = Data()
                         .add("x", visits(person, 0.9999))
                         .add("y", visits(person, 0.9999))
                         .add("s", signs(visits(person, 1)))
                         .add("who", person);
  const auto accuracy = [&](const std::string& keys) {
    return session.run({.spec = spec(table, keys, "[[measure]]\nuse = 'attack'")})
        .results.cells.at(0)
        .rows.at(0);
  };
  const auto fooled = accuracy("data = ['x', 'y']");
  EXPECT_GT(fooled.low, 0.8);
  EXPECT_TRUE(contains(fooled.message, "do not look independent"));
  const auto honest = accuracy("group = 'who'");
  // A quarter of the people are scored, and unequal sizes cost a quarter of those.
  EXPECT_NEAR(honest.value, 0.5, tolerance_of_share(0.5, 37));
  EXPECT_GT(honest.high - honest.low, 2 * 0.5 / std::sqrt(50));
}

TEST_F(DependentRows, AReleaseLeavesTheGroupOutAndSaysThatItsBoundIsOfOneRow) {
  const Numbers person = persons(100, 5);
  const Data table =
      Data().add("who", person).add("x", visits(person, 0.5)).add("s", signs(visits(person, 1)));
  for (const std::string mechanism :
       {"use = 'gaussian'", "use = 'laplace'\nepsilon = 1\nbounds = { x = [-3, 3] }"}) {
    const Release release =
        session.release({.spec = spec(table, "group = 'who'", "[[mechanism]]\n" + mechanism)});
    EXPECT_EQ(release.table.view().names(), std::vector<std::string>{"x"});
    EXPECT_EQ(release.claim.has_value(), contains(mechanism, "epsilon"));
    EXPECT_TRUE(std::ranges::any_of(
        release.warnings, [](const auto& warning) { return contains(warning.text, " row"); }));
  }
}

}  // namespace
}  // namespace leaklab::test
