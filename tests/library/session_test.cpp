// The jobs of a Session, on tables and specs in memory.
#include <sstream>
#include <thread>

#include "library/people.hpp"

namespace leaklab::test {
namespace {

using Jobs = OnEachExecutor;
INSTANTIATE_TEST_SUITE_P(Library, Jobs, both_executors());

const std::string noised =
    "mechanism = { use = 'gaussian', sigma = [1, 3] }\nestimator = { use = 'ksg' }\n";

TEST_P(Jobs, AnEstimateOnArraysMatchesTheClosedForm) {
  constexpr std::size_t rows = 10'000;
  EstimateRequest request{people(rows), {"weight"}, {"noise"}};
  request.estimator = "gaussian";
  request.unit = "bits";
  const Estimates found = session().estimate(request);
  EXPECT_EQ(found.rows, rows);
  // The plug-in estimate has the standard error rho / sqrt(n) nats.
  EXPECT_NEAR(found.estimate().value, -0.5 * std::log2(1 - 0.64),
              5 * 0.8 / std::sqrt(rows) / std::log(2));
}

TEST_P(Jobs, GiveWhatTheCommandLinePrints) {
  const std::string file = folder_.write("people.csv", people_csv(300));
  std::ostringstream json;
  print_json(session().estimate({.data = file,
                                 .b = {"group"},
                                 .each = true,
                                 .estimator = "ksg",
                                 .settings = {{"k", 5}},
                                 .permutations = 9}),
             json);
  EXPECT_EQ(json.str(), folder_
                            .leaklab({"mi", file, "--each", "--b=group", "--estimator=ksg",
                                      "--set=k=5", "--permutations=9", "--json"})
                            .out);

  ASSERT_TRUE(
      ended(run_spec(folder_,
                     people_source("['height']") +
                         "[mechanism]\nuse = 'laplace'\nscale = [1, 2]\n[estimator]\nuse = 'ksg'"),
            0));
  const std::vector<double> values =
      values_of(session().run({{folder_.path("spec.toml")}}).results);
  EXPECT_EQ(values.size(), 4);
  EXPECT_EQ(values, column_of(folder_.exported("out.h5"), "value"));
}

TEST_P(Jobs, ASpecMayBeGivenAsValues) {
  const Settings keys{
      {"samples", 200},
      {"source", Value::table({{"use", "gaussian"}, {"rho", std::vector{0.3, 0.9}}})},
      {"estimator", Value::list({Value::table({{"use", "ksg"}, {"k", 4}})})}};
  const std::string text =
      "samples = 200\n[source]\nuse = 'gaussian'\nrho = [0.3, 0.9]\n[estimator]\nuse = 'ksg'\nk = "
      "4";
  const RunOutcome outcome = session().run({{.keys = keys}});
  EXPECT_EQ(outcome.plan.cells, 2);
  EXPECT_EQ(values_of(outcome.results), values_of(session().run({{.text = text}}).results));
  EXPECT_TRUE(contains(error_of<BadInput>([&] { session().run({{.text = text + "\nkk = 1"}}); }),
                       "spec:8: "));
}

TEST_P(Jobs, StoredCellsOfATableInMemoryLastAsLongAsItsContent) {
  const auto to_run = [&](const Data& table) {
    return session().run({spec_on(table, noised), folder_.path("out.h5")}).plan.to_run;
  };
  EXPECT_EQ(to_run(people(200)), 2);
  EXPECT_EQ(to_run(people(200)), 0);
  EXPECT_EQ(to_run(people(200, 2)), 2);
}

TEST_P(Jobs, AComparisonHoldsNumbersBesideItsTexts) {
  const Results results = session()
                              .run({{.text = "repeats = 2\nsamples = 500\nsource = { use = "
                                             "'gaussian' }\nestimator = { use = 'gaussian' }"}})
                              .results;
  const std::vector<double> values = values_of(results);
  const Comparison comparison = session().compare(results);
  const Table& table = comparison.tables.at(0);
  const auto mean = std::ranges::find(table.header, "mean") - table.header.begin();
  EXPECT_DOUBLE_EQ(table.rows.at(0).at(mean).value, (values.at(0) + values.at(1)) / 2);
  EXPECT_EQ(table.rows[0].at(mean + 1).high, comparison.summaries.at(0).high);
}

TEST_P(Jobs, AReleaseGivesItsRowsOrARefusal) {
  constexpr std::size_t rows = 4000;
  const Data table = people(rows);
  ReleaseRequest request{spec_on(table, "mechanism = { use = 'gaussian', sigma = 3 }")};
  request.keep_order = true;
  request.max_leakage = 0.05;
  const Release release = session().release(request);
  ASSERT_EQ(release.table.rows(), rows) << release.refusal;
  double squares = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    squares += std::pow(release.table[0][row] - table.columns()[1].numbers[row], 2) / rows;
  }
  // The noise is not seeded, hence six standard errors.
  EXPECT_NEAR(squares, 9, 6 * 9 * std::sqrt(2.0 / rows));

  request.max_leakage = 0.001;
  request.out = folder_.path("out.csv");
  const Release refused = session().release(request);
  EXPECT_TRUE(contains(refused.refusal, "is not met")) << refused.refusal;
  EXPECT_EQ(refused.table.rows(), 0);
  EXPECT_FALSE(std::filesystem::exists(*request.out));
}

TEST_P(Jobs, AFileAmongTheTablesIsRefusedAndNotTakenForItsNamesake) {
  const SpecInput spec =
      spec_on(folder_.write("other.csv", people_csv(50)), "mechanism = { use = 'gaussian' }");
  EXPECT_TRUE(
      contains(error_of<BadInput>([&] { session().release({spec}); }), "must be in memory"));
}

TEST_P(Jobs, AChangeOfTheWorkingFolderMovesNoOutput) {
  namespace fs = std::filesystem;
  const fs::path home = fs::current_path();
  const Workspace elsewhere;
  const Session wandering = session({[&](const Progress&) { fs::current_path(elsewhere.path()); }});
  fs::current_path(folder_.path());
  wandering.run({spec_on(people(200), noised), "out.h5"});
  fs::current_path(folder_.path());
  EXPECT_THROW(
      wandering.release({spec_on(people(200), "mechanism = { use = 'gaussian' }"), "out.csv"}),
      BadInput);
  fs::current_path(home);
  EXPECT_EQ(session().load(folder_.path("out.h5")).cells.size(), 2);
  EXPECT_TRUE(fs::is_empty(elsewhere.path()));
}

TEST_P(Jobs, AReleaseFromMemoryCanEarnAClaim) {
  const Release release = session().release({spec_on(
      people(100), "mechanism = { use = 'laplace', epsilon = 1, bounds = { height = [-3, 4] } }")});
  EXPECT_EQ(release.claim.value_or(Claim{}).epsilon, 1) << release.unclaimed;
  EXPECT_EQ(release.table.rows(), 100);
}

TEST_P(Jobs, AnAuditTellsSamplesInMemoryApart) {
  const Data zeros = Data().add("y", std::vector<double>(1000, 0));
  const Data ones = Data().add("y", std::vector<double>(1000, 1));
  EXPECT_TRUE(session().audit({.samples = {zeros, ones}, .claim = 1}).violated());
  EXPECT_FALSE(session().audit({.samples = {zeros, zeros}, .claim = 1}).violated());
}

TEST_P(Jobs, SeveralThreadsShareASession) {
  const Session shared = session();
  const auto run = [&](const std::string& out) {
    return values_of(shared.run({spec_on(people(200), noised), folder_.path(out)}).results);
  };
  std::vector<std::vector<double>> values(4);
  parallel_for(values.size(), values.size(),
               [&](std::size_t i) { values[i] = run(std::to_string(i) + ".h5"); });
  for (const auto& one : values) EXPECT_EQ(one, run("alone.h5"));
}

TEST(Library, AQueryIsChargedAfterItsChecksAndBeforeItsRows) {
  const Workspace folder;
  QueryRequest request{people(1000), QueryRequest::Statistic::mean, "absent", {{-3, 4}}, 0.1};
  request.ledger = folder.path("ledger");
  request.budget = 0.25;
  EXPECT_THROW(Session().query(request), BadInput);
  request.column = "height";
  EXPECT_THROW(Session({.observer = {.cancelled = [] { return true; }}}).query(request), Cancelled);
  EXPECT_FALSE(std::filesystem::exists(*request.ledger));

  std::string spent_when_read;
  const auto look = [&](const Progress&) {
    spent_when_read = Session().ledger(folder.path("ledger")).spent().text();
  };
  EXPECT_EQ(Session({.observer = {look}}).query(request).remaining, Amount(0.15));
  EXPECT_EQ(spent_when_read, "0.1");
  EXPECT_EQ(Session().query(request).remaining, Amount(0.05));
  EXPECT_THROW(Session().query(request), OverBudget);
  request.epsilon = {};
  EXPECT_THROW(Session().query(request), BadInput);
}

TEST(Library, APlanInMemoryIsPreviewedForFreeAndChargedOnce) {
  const Workspace folder;
  QueryPlan plan{people(1000), {{}, {QueryRequest::Statistic::mean, "height"}}, 2e14};
  plan.ledger = folder.path("ledger");
  plan.budget = 3e14;
  EXPECT_THROW(Session().query_plan(plan), BadInput);
  plan.statistics[1].bounds = {-3, 4};
  EXPECT_TRUE(Session().preview_plan(plan).fits());
  EXPECT_FALSE(std::filesystem::exists(*plan.ledger));
  const QueryPlanResult result = Session().query_plan(plan);
  EXPECT_EQ(result.statistics[0].answers[0][0].value, 1000);
  EXPECT_EQ(result.statistics[1].epsilon, Amount(1e14));
  EXPECT_EQ(Session().ledger(*plan.ledger).entries.size(), 1U);
  EXPECT_FALSE(Session().preview_plan(plan).fits());
}

TEST(Library, AQueryThatMeansNothingIsNotCharged) {
  using Statistic = QueryRequest::Statistic;
  const Workspace folder;
  const Data table = people(10);
  for (QueryRequest request :
       {QueryRequest{}, QueryRequest{table, static_cast<Statistic>(9), "height", {{0, 1}}},
        QueryRequest{table, Statistic::histogram, "height", {}, {}, {0, unknown, 1}},
        QueryRequest{table, Statistic::quantile, "height", {{0, 1}}, {}, {}, {}, unknown}}) {
    request.budget = request.epsilon = 1;
    request.ledger = folder.path("ledger");
    EXPECT_THROW(Session().query(request), BadInput);
    EXPECT_FALSE(std::filesystem::exists(*request.ledger));
  }
}

class Fixed {
 public:
  static constexpr auto name = "ksg";
  static constexpr auto summary = "Gives its parameter";

  void declare(Parameters& parameters) { parameters.add("value", value_, "What to give"); }
  Estimate estimate(FrameView /*a*/, FrameView /*b*/, Context& /*context*/) const {
    return {value_};
  }

 private:
  double value_ = 0;
};

const SpecInput fixed_spec{
    .text =
        "samples = 20\nsource = { use = 'gaussian' }\nestimator = { use = 'ksg', value = [1, 2] }"};

TEST(Library, ARegisteredPluginWinsAndIsReusedOnlyUnderItsVersion) {
  const Workspace folder;
  const auto to_run = [&](const std::string& version) {
    Session session;
    session.add_plugin<Fixed>(Kind::estimator, version);
    const RunOutcome outcome = session.run({fixed_spec, folder.path("out.h5")});
    EXPECT_EQ(values_of(outcome.results), (std::vector<double>{1, 2}));
    return outcome.plan.to_run;
  };
  EXPECT_EQ((std::vector{to_run(""), to_run(""), to_run("a"), to_run("a"), to_run("b")}),
            (std::vector<std::size_t>{2, 2, 2, 0, 2}));
}

TEST(Library, WorkersRefuseARegisteredPluginAndNeverTakeItsNamesake) {
  Session session({ExecutorKind::workers});
  session.add_plugin<Fixed>(Kind::estimator);
  EXPECT_TRUE(contains(error_of<BadInput>([&] { session.run({fixed_spec}); }),
                       "registered in this process"));
  EstimateRequest request{people(50), {"height"}, {"noise"}};
  request.estimator = "ksg";
  EXPECT_TRUE(contains(error_of<BadInput>([&] { session.estimate(request); }),
                       "registered in this process"));
  request.estimator = "gaussian";
  EXPECT_EQ(session.estimate(request).rows, 50);
}

TEST(Library, ALimitThatThisProcessCannotKeepIsRefused) {
  EXPECT_THROW(Session({.timeout = 1}), BadInput);
  EXPECT_THROW(Session({.memory = 1 << 30}), BadInput);
}

TEST(Library, CellsOnSlurmGetTheirTableFromMemory) {
  const Workspace daemons;
  const auto cluster = [&](const char* action) {
    return daemons.run({source_dir() / "tests/slurm/cluster", action, daemons.path()});
  };
  if (cluster("installed").status != 0) GTEST_SKIP() << "Slurm is not installed";
  ASSERT_TRUE(ended(cluster("start"), 0));
  const std::shared_ptr<void> afterwards(nullptr, [&](void*) { cluster("stop"); });
  setenv("SLURM_CONF", daemons.path("slurm.conf").c_str(), 1);
  const Workspace folder;
  const SpecInput spec = spec_on(people(200), noised);
  const RunOutcome outcome = Session({ExecutorKind::slurm}).run({spec, folder.path("out.h5")});
  EXPECT_TRUE(outcome.succeeded);
  EXPECT_EQ(values_of(outcome.results), values_of(Session().run({spec}).results));
}

}  // namespace
}  // namespace leaklab::test
