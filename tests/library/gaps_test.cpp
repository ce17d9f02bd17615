// Tables with gaps: which rows each estimate uses, what a gap leaks, and what plugins are shown.
#include <fmt/format.h>

#include <cmath>

#include "library/people.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

double binary_entropy(double share) {
  return -(share * std::log(share)) - ((1 - share) * std::log1p(-share));
}

// `group` is a fair bit. `height` is N(0, 1) and `job` a fair bit in both groups, but each is
// missing for a fifth of group a and for 70% of group b. `whole` has no gap.
class Gaps : public testing::Test {
 protected:
  static constexpr std::size_t rows = 4000;

  Gaps() {
    Random random(5);
    for (std::size_t row = 0; row < rows; ++row) {
      const bool second = row % 2 == 1;
      const auto missing = [&] { return random.uniform() < (second ? 0.7 : 0.2); };
      group.emplace_back(second ? "b" : "a");
      height.push_back(missing() ? unknown : std::round(4 * random.normal()) / 4);
      job.emplace_back(missing() ? "" : random.below(2) == 0 ? "cook" : "nurse");
      whole.push_back(random.normal() + (second ? 1 : 0));
    }
  }

  Data table() const {
    return Data().add("group", group).add("height", height).add("job", job).add("whole", whole);
  }

  SpecInput spec(const std::string& source, const std::string& rest) const {
    return {.text = "source = { use = 'table', path = 't', secret = ['group'], " + source + " }\n" +
                    rest,
            .tables = {{"t", table()}}};
  }

  leaklab::Row first_row(const std::string& source, const std::string& rest) const {
    return session.run({spec(source, rest)}).results.cells.at(0).rows.at(0);
  }

  std::size_t heights() const {
    return std::ranges::count_if(height, [](double value) { return !std::isnan(value); });
  }

  // I(group; whether a cell is missing) in these very rows, in which the groups take turns.
  template <class Missing>
  static double told_by_gaps(const Missing& missing) {
    std::array<double, 2> shares{};
    for (std::size_t row = 0; row < rows; ++row)
      shares.at(row % 2) += missing(row) ? 2.0 / rows : 0;
    return binary_entropy((shares[0] + shares[1]) / 2) -
           ((binary_entropy(shares[0]) + binary_entropy(shares[1])) / 2);
  }
  double told_by_heights() const {
    return told_by_gaps([&](std::size_t row) { return std::isnan(height[row]); });
  }

  // Of the plug-in estimate; the variance of the information density is below 0.25 here.
  const double error = 0.5 / std::sqrt(rows);
  std::vector<std::string> group;
  std::vector<double> height;
  std::vector<std::string> job;
  std::vector<double> whole;
  Session session;
};

TEST_F(Gaps, EachColumnIsRankedOnItsOwnRowsAsIfTheOthersWereNotThere) {
  const std::vector<double> nothing(rows, unknown);
  const Estimates found = session.estimate(
      {.data = table().add("empty", nothing), .b = {"group"}, .each = true, .estimator = "ksg"});
  std::map<std::string, Estimates::Finding> by_name;
  for (const auto& finding : found.findings) by_name[finding.a.at(0)] = finding;
  EXPECT_EQ(by_name["whole"].rows, rows);
  EXPECT_EQ(by_name["height"].rows, heights());
  EXPECT_EQ(by_name["job"].rows, rows - std::ranges::count(job, ""));
  EXPECT_TRUE(contains(by_name["empty"].refusal, "4000 in \"empty\""));

  std::vector<std::string> their_group;
  for (std::size_t row = 0; row < rows; ++row) {
    if (!std::isnan(height[row])) their_group.push_back(group[row]);
  }
  std::erase_if(height, [](double value) { return std::isnan(value); });
  const Estimates alone =
      session.estimate({.data = Data().add("height", height).add("group", their_group),
                        .a = {"height"},
                        .b = {"group"},
                        .estimator = "ksg"});
  EXPECT_EQ(by_name["height"].estimate.value, alone.estimate().value);
}

TEST_F(Gaps, LosingMostRowsNamesTheColumnAndTheSetting) {
  const Estimates found = session.estimate({table(), {"height", "job"}, {"group"}});
  ASSERT_LT(2 * found.rows, rows);
  const std::string warning = found.findings.at(0).warnings.at(0);
  EXPECT_TRUE(contains(warning, std::to_string(rows - heights()) + " in \"height\"")) << warning;
  EXPECT_TRUE(contains(warning, "missing = \"keep\"")) << warning;
}

TEST_F(Gaps, KeepingThemCountsWhatAMissingNumberTells) {
  const double truth = binary_entropy(0.45) - ((binary_entropy(0.2) + binary_entropy(0.7)) / 2);
  for (const char* estimator : {"auto", "ksg", "histogram"}) {
    EstimateRequest request{
        .data = table(), .a = {"height"}, .b = {"group"}, .estimator = estimator};
    EXPECT_NEAR(session.estimate(request).estimate().value, 0, tolerance(error)) << estimator;
    request.reading = {{"missing", "keep"}};
    const Estimates kept = session.estimate(request);
    EXPECT_NEAR(kept.estimate().value, truth, tolerance(error)) << estimator;
    EXPECT_EQ(kept.rows, rows);
    EXPECT_TRUE(kept.warnings.empty()) << kept.warnings.front().text;
  }
}

TEST_F(Gaps, ABracketHoldsWhatTheGapsTellUnderAnyNoise) {
  const std::string drowned =
      "mechanism = { use = 'gaussian', sigma = 1e6 }\nestimator = { use = 'bracket' }";
  const leaklab::Row kept = first_row("data = ['height'], missing = 'keep'", drowned);
  EXPECT_LE(kept.low, told_by_heights() + 1e-6);
  EXPECT_GE(kept.high, told_by_heights());
  EXPECT_LT(kept.high - kept.low, 0.01);

  const leaklab::Row left_out = first_row("data = ['height']", drowned);
  EXPECT_LT(left_out.high, 0.001);
  EXPECT_EQ(left_out.evidence.kind, Evidence::Kind::estimate);
  EXPECT_EQ(kept.evidence.kind, Evidence::Kind::upper_bound);
  EXPECT_TRUE(contains(left_out.message, "of 4000 rows with a missing value")) << left_out.message;
}

TEST_F(Gaps, NoBudgetIsMetByLeavingOutGapsThatTheFileShows) {
  for (const std::string mechanism :
       {"use = 'gaussian', sigma = 1e6",
        "use = 'laplace', tune = { parameter = 'scale', max_leakage = 0.05 }"}) {
    const std::string rest = "mechanism = { " + mechanism + " }";
    const Release refused = session.release({spec("data = ['height']", rest), {}, 0.05});
    EXPECT_TRUE(contains(refused.refusal, "missing = \"drop\"")) << refused.refusal;
    const Release made =
        session.release({spec("data = ['height'], missing = 'drop'", rest), {}, 0.05});
    EXPECT_EQ(made.table.rows(), heights()) << made.refusal;
  }
}

TEST_F(Gaps, RandomAnswersNeitherFillAGapNorMakeOne) {
  const Release made = session.release(
      {spec("data = ['job']", "mechanism = { use = 'randomized_response', epsilon = 1e-9 }"),
       {},
       {},
       true});
  ASSERT_EQ(made.table.rows(), rows);
  for (std::size_t row = 0; row < rows; ++row) {
    ASSERT_EQ(made.cells.at(0).texts[row].empty(), job[row].empty());
    ASSERT_EQ(made.table[0].level(made.table[0].code(row)) == "?", job[row].empty());
  }
  EXPECT_NEAR(made.findings.checks.at(0).figure.value,
              told_by_gaps([&](std::size_t row) { return job[row].empty(); }), 1e-8);
}

TEST_F(Gaps, RelativeNoiseAndItsDistortionAreOfTheKnownValues) {
  const leaklab::Row squared = first_row(
      "data = ['height']",
      "mechanism = { use = 'gaussian', relative = true }\nmeasure = { use = 'distortion' }");
  const auto known = static_cast<double>(heights());
  std::erase_if(height, [](double value) { return std::isnan(value); });
  EXPECT_NEAR(squared.value, variance(height), tolerance(2 / std::sqrt(known)));
}

TEST_F(Gaps, GroupsKeepTheirSizeAndAFunnelItsBudgetWithEveryRow) {
  const Release grouped = session.release(
      {spec("data = ['height', 'job', 'whole']", "mechanism = { use = 'generalize', k = 25 }")});
  ASSERT_EQ(grouped.table.rows(), rows) << grouped.refusal;
  std::map<std::string, std::size_t> sizes;
  for (std::size_t row = 0; row < rows; ++row) {
    ++sizes[fmt::format("{} {} {}", grouped.table[0][row], grouped.table[1][row],
                        grouped.table[2][row])];
  }
  for (const auto& [cells, size] : sizes) EXPECT_GE(size, 25) << cells;

  const Release funnelled = session.release(
      {spec("data = ['height']", "mechanism = { use = 'optimal_funnel', max_leakage = 0.05 }")});
  EXPECT_EQ(funnelled.table.rows(), rows) << funnelled.refusal;
}

TEST_F(Gaps, AFitServesRowsWithOtherGaps) {
  const Workspace folder;
  const auto release = [&](const std::string& mechanism, bool saving) {
    ReleaseRequest request{spec("data = ['height', 'whole']", "mechanism = { " + mechanism + " }")};
    (saving ? request.save_fit : request.load_fit) = folder.path(mechanism.substr(7, 5));
    return session.release(request);
  };
  const std::string noise = "use = 'laplace', relative = true";
  const std::string groups = "use = 'generalize', k = 5";
  ASSERT_EQ(release(noise, true).refusal + release(groups, true).refusal, "");
  std::ranges::replace_if(height, [](double value) { return std::isnan(value); }, 0);
  EXPECT_EQ(release(noise, false).table.rows(), rows);
  whole[0] = unknown;
  EXPECT_EQ(release(noise, false).table.rows(), rows);
  const Release regrouped = release("use = 'generalize', k = 5", false);
  EXPECT_EQ(regrouped.rows, rows - 1);
  EXPECT_TRUE(contains(regrouped.warnings.at(0).text, "1 in \"whole\""));
}

TEST_F(Gaps, ARowWithNoSecretIsReleasedButDilutesNoBound) {
  for (std::size_t row = 400; row < rows; ++row) group[row].clear();
  for (std::size_t row = 0; row < rows; ++row) whole[row] = static_cast<double>(row % 2);
  const Release made = session.release(
      {spec("data = ['whole']", "mechanism = { use = 'uniform', half_width = 0.1 }")});
  EXPECT_EQ(made.table.rows(), rows);
  EXPECT_EQ(made.findings.checks.at(0).rows, 400);
  EXPECT_NEAR(made.findings.checks.at(0).figure.value, std::log(2), 1e-5);
}

TEST_F(Gaps, AGapInOneSecretHidesNothingAboutAnother) {
  // `whole` gives the group away in just the rows that have no job.
  for (std::size_t row = 0; row < rows; ++row)
    whole[row] = job[row].empty() ? static_cast<double>(1 + (row % 2)) : 0;
  SpecInput both = spec("data = ['whole']", "mechanism = { use = 'uniform', half_width = 0.1 }");
  const double alone = session.release({both}).findings.checks.at(0).figure.value;
  ASSERT_GT(alone, 0.3);
  both.text.replace(both.text.find("['group']"), 9, "['group', 'job']");
  const Release refused = session.release({both, {}, 0.05});
  EXPECT_NE(refused.refusal, "");
  EXPECT_NEAR(refused.findings.checks.at(0).figure.value, alone, 0.01);
}

TEST_F(Gaps, AFunnelUnderADistortionBudgetTakesTheCompleteRows) {
  const Release made = session.release(
      {spec("data = ['height']",
            "mechanism = { use = 'optimal_funnel', max_distortion = 0.5, symbols = 8 }")});
  EXPECT_EQ(made.table.rows(), heights()) << made.refusal;
}

// These know nothing of gaps. They give the sum of what they are shown, which a stand-in would
// change.
double sum_of(FrameView frame) {
  double sum = 0;
  for (const ColumnView column : frame) {
    for (const double value : column.values())
      sum += column.categorical() ? 1 : std::abs(value) + 1;
  }
  return sum;
}

struct SummingEstimator {
  static constexpr auto name = "sum";
  static constexpr auto summary = "Sums the release";
  static Estimate estimate(FrameView a, FrameView b, Context& /*context*/) {
    return {sum_of(a) + sum_of(b)};
  }
};

struct SummingMechanism {
  static constexpr auto name = "sum";
  static constexpr auto summary = "Releases the sum of the data";
  static void apply(FrameView data, const FrameBuilder& release, Context& /*context*/) {
    std::ranges::fill(release.add("sum", data.rows()), sum_of(data));
  }
};

TEST_F(Gaps, APluginThatDoesNotAskForThemSeesOnlyCompleteRows) {
  session.add_plugin<SummingEstimator>(Kind::estimator);
  session.add_plugin<SummingMechanism>(Kind::mechanism);
  double known = 0;
  for (const double value : height) known += std::isnan(value) ? 0 : std::abs(value) + 1;
  const double with_groups = known + static_cast<double>(heights());
  for (const std::string missing : {"pass", "keep", "drop"}) {
    const std::string source = "data = ['height'], missing = '" + missing + "'";
    EXPECT_EQ(first_row(source, "estimator = { use = 'sum' }").value, with_groups);
    EXPECT_EQ(session
                  .estimate({.data = table(),
                             .a = {"height"},
                             .b = {"group"},
                             .estimator = "sum",
                             .reading = {{"missing", missing}}})
                  .estimate()
                  .value,
              with_groups);
    const Release made = session.release({spec(source, "mechanism = { use = 'sum' }")});
    EXPECT_EQ(made.table.rows(), heights());
    EXPECT_EQ(made.table[0][0], std::round(known / 100) * 100);  // the grid of a constant column
    EXPECT_TRUE(contains(made.warnings.at(0).text, "in \"height\""));
  }
}

TEST_F(Gaps, AMechanismThatRenamesAColumnCannotLetItsGapsPass) {
  struct Careless : SummingMechanism {
    static GapTreatment gap_treatment() { return GapTreatment::passed; }
  };
  session.add_plugin<Careless>(Kind::mechanism);
  const SpecInput summed = spec("data = ['height']", "mechanism = { use = 'sum' }");
  EXPECT_TRUE(contains(error_of<std::runtime_error>([&] { session.release({summed}); }),
                       "\"height\" is gone"));
}

TEST_F(Gaps, ACellDoesNotDependOnHowEarlierOnesLeftTheTable) {
  const auto last_values = [&](const std::string& mechanisms) {
    std::vector<double> values =
        values_of(session
                      .run({spec("data = ['height', 'job', 'whole']",
                                 "repeats = 2\nestimator = { use = 'histogram' }\nmechanism = [" +
                                     mechanisms + "]")})
                      .results);
    std::ranges::sort(values);
    return values;
  };
  const auto all = last_values("{ use = 'generalize' }, { use = 'laplace' }");
  EXPECT_TRUE(std::ranges::includes(all, last_values("{ use = 'laplace' }")));
}

TEST(Towns, ACategoryThatSettlesAnotherIsNoSignOfCopiedRows) {
  for (const bool balanced : {true, false}) {
    Random random(2);
    std::vector<std::string> town;
    std::vector<std::int64_t> postcode;
    std::vector<std::string> region;
    std::vector<double> latitude;
    for (std::size_t row = 0; row < 900; ++row) {
      const std::size_t number = balanced ? row % 300 : random.below(300);
      town.push_back(fmt::format("town {}", number));
      postcode.push_back(static_cast<std::int64_t>(10'000 + (37 * number)));
      region.push_back(fmt::format("region {}", number / 50));
      latitude.push_back(static_cast<double>(number) / 7);
    }
    Data table = Data().add("town", town).add("postcode", postcode).add("region", region);
    if (!balanced) table.add("latitude", latitude);
    for (const Message& warning :
         Session().estimate({.data = table, .b = {"region"}, .each = true}).warnings) {
      EXPECT_FALSE(contains(warning.text, "duplicates")) << warning.text;
    }
  }
}

}  // namespace
}  // namespace leaklab::test
