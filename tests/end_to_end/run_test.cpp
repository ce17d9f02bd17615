#include <cmath>
#include <fstream>
#include <set>

#include "end_to_end/examples.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

namespace fs = std::filesystem;

const std::string gaussian = "repeats = 2\nsamples = 300\n[source]\nuse = 'gaussian'\n";
const std::string noise = "[mechanism]\nuse = 'laplace'\nscale = [0.5, 1, 2]\n";
const std::string ksg = "[[estimator]]\nuse = 'ksg'\nk = [3, 5]\n";
const std::string logged = "[[estimator]]\nuse = 'moody'\nlog = 'log'\n";

TEST(Run, QuickstartFindsTheTruthWithEveryEstimator) {
  const Workspace folder;
  ASSERT_TRUE(ended(folder.leaklab({"run", source_dir() / "experiments/quickstart.toml"}), 0,
                    {"bias", "rmse", "0.5108"}));
  const auto rows = where(folder.exported("results/quickstart.h5"), "metric", "leakage");
  for (const auto& [method, allowed] :
       {std::pair{"gaussian", 0.01}, {"ksg", 0.02}, {"mine", 0.03}, {"histogram", 0.05}}) {
    const auto values = column_of(where(rows, "method", method), "value");
    ASSERT_EQ(values.size(), 5);
    EXPECT_NEAR(mean(values), 0.510826, allowed) << method;
  }
}

TEST(Run, ExportsTheColumnsOfTheContract) {
  const Workspace folder;
  ASSERT_TRUE(
      ended(run_spec(folder, gaussian + noise + ksg), 0, {"Leakage", "Utility", "Frontier"}));
  EXPECT_TRUE(folder.leaklab({"export", "out.h5"})
                  .out.starts_with("cell,source,mechanism,method,samples,repeat,metric,value,low,"
                                   "high,interval,truth,unit,seconds,status,message,source.use"));
  const auto rows = folder.exported("out.h5");
  EXPECT_EQ(rows.size(), 2 * 3 * 2 * 2);
  const auto one = where(where(rows, "mechanism.scale", "1"), "metric", "leakage");
  EXPECT_NEAR(column_of(one, "truth").at(0), 0.140072, 1e-6);
  EXPECT_TRUE(ended(folder.leaklab({"export", "out.h5", "--format", "json"}), 0,
                    {R"("metric": "utility")", R"("mechanism.scale": 0.5)"}));
  EXPECT_TRUE(ended(folder.run({h5dump_program(), "-a", "format_version", "-d", "/metrics/value",
                                "-d", "/provenance/spec", "out.h5"}),
                    0, {"(0): 2", "SIMPLE { ( 24 )", "laplace"}));
}

TEST(Run, ValuesDependOnNeitherJobsNorOtherEntries) {
  const Workspace one;
  const Workspace other;
  ASSERT_TRUE(ended(run_spec(one, gaussian + noise + ksg, {"--jobs", "1"}), 0));
  ASSERT_TRUE(ended(run_spec(other, gaussian + noise + ksg, {"--jobs", "3"}), 0));
  EXPECT_EQ(timeless(one), timeless(other));

  const Workspace alone;
  ASSERT_TRUE(ended(run_spec(alone, gaussian + noise + logged + ksg,
                             {"--set", "mechanism.scale=2", "--set", "estimator.ksg.k=5"}),
                    0));
  EXPECT_EQ(
      column_of(where(timeless(alone), "method", "ksg"), "value"),
      column_of(where(where(timeless(one), "mechanism.scale", "2"), "method.k", "5"), "value"));
}

TEST(Run, BitsAreNatsOverLogTwo) {
  const Workspace folder;
  ASSERT_TRUE(ended(run_spec(folder, gaussian + ksg), 0));
  const Row nats = timeless(folder).at(0);
  ASSERT_TRUE(ended(run_spec(folder, gaussian + ksg, {"--set", "unit=bits"}), 0));
  const Row bits = timeless(folder).at(0);
  EXPECT_EQ(bits.at("unit"), "bits");
  for (const char* column : {"value", "low", "high", "truth"}) {
    EXPECT_NEAR(std::stod(bits.at(column)) * std::log(2), std::stod(nats.at(column)), 1e-12);
  }
}

TEST(Run, ComputesOnlyWhatIsMissingAndKeepsWhatTheSpecDropped) {
  const Workspace folder;
  const auto computed = [&](const std::string& repeats) {
    folder.write("log", "");
    EXPECT_TRUE(ended(run_spec(folder, gaussian + logged, {"--set", "repeats=" + repeats}), 0));
    return lines_in(folder.read("log"));
  };
  EXPECT_EQ(computed("2"), 2);
  EXPECT_EQ(computed("2"), 0);
  EXPECT_EQ(computed("5"), 3);
  EXPECT_EQ(computed("1"), 0);
  EXPECT_EQ(folder.exported("out.h5").size(), 1);
  EXPECT_EQ(computed("5"), 0);
  EXPECT_TRUE(ended(run_spec(folder, gaussian + logged, {"--dry-run", "--set", "repeats=7"}), 0,
                    {"7 cells, 5 already done, 2 to run"}));
  EXPECT_EQ(folder.exported("out.h5").size(), 5);
}

TEST(Run, NeverReusesACellAfterItsInputOrPluginChanged) {
  const Workspace folder;
  folder.write("people.csv", people_csv(100));
  fs::create_directory(folder.path("plugins"));
  fs::copy(test_plugin_dir() / "estimator-moody.so", folder.path("plugins"));
  const auto computed = [&](const std::string& seed = "1") {
    folder.write("log", "");
    EXPECT_TRUE(ended(run_spec(folder, people_source("['height']") + logged,
                               {"--plugin-path", "plugins", "--set", "seed=" + seed}),
                      0, {"not private"}));
    return lines_in(folder.read("log"));
  };
  EXPECT_EQ(computed(), 1);
  EXPECT_EQ(computed(), 0);
  folder.write("people.csv", people_csv(100, 2));
  EXPECT_EQ(computed(), 1);
  std::ofstream(folder.path("plugins/estimator-moody.so"), std::ios::app) << "rebuilt";
  EXPECT_EQ(computed(), 1);
  EXPECT_EQ(computed("2"), 1);
  EXPECT_EQ(folder.exported("out.h5").size(), 1);
}

TEST(Run, FitsOnceAndJudgesOnRowsThatTheFitDidNotSee) {
  const Workspace folder;
  folder.write("people.csv", people_csv(101));
  ASSERT_TRUE(
      ended(run_spec(folder,
                     people_source("['id']") + "[mechanism]\nuse = 'learner'\nlog = 'fits'\n" +
                         ksg + "[measure]\nuse = 'distortion'\n",
                     {"--jobs", "2"}),
            0));
  EXPECT_EQ(folder.read("fits"), "fit\n");
  const Row error = where(timeless(folder), "metric", "mean_squared").at(0);
  EXPECT_EQ(error.at("value"), "0");
  EXPECT_TRUE(contains(error.at("message"), "51 rows that the fit did not see"));
  EXPECT_TRUE(
      ended(folder.run({h5dump_program(), "-g", "/curves", "out.h5"}), 0, {"fit.loss", "0.25"}));
}

TEST(Run, ShardsMergeToTheValuesOfOneMachine) {
  const Workspace folder;
  ASSERT_TRUE(ended(run_spec(folder, "name = 'e'\n" + gaussian + noise + ksg), 0));
  std::vector<std::string> merge{"merge", "--out", "merged.h5"};
  for (const std::string shard : {"1", "2", "3", "4"}) {
    ASSERT_TRUE(ended(folder.leaklab({"run", "spec.toml", "--shard", shard + "/4"}), 0));
    merge.push_back("results/e.shard-" + shard + "-of-4.h5");
  }
  ASSERT_TRUE(ended(folder.leaklab(merge), 0, {"12 cells"}));
  EXPECT_EQ(timeless(folder, "merged.h5"), timeless(folder));
  EXPECT_TRUE(ended(folder.leaklab({"run", "spec.toml", "--out", "merged.h5"}), 0, {"0 to run"}));
}

TEST(Run, MergeRefusesConflictingCells) {
  const Workspace folder;
  for (const int seed : {1, 2}) {
    folder.write("people.csv", people_csv(100, seed));
    ASSERT_TRUE(ended(run_spec(folder, people_source("['height']") + ksg), 0));
    fs::rename(folder.path("out.h5"), folder.path(std::to_string(seed) + ".h5"));
  }
  EXPECT_TRUE(
      ended(folder.leaklab({"merge", "1.h5", "2.h5", "--out", "both.h5"}), 2, {"conflicts"}));
  EXPECT_FALSE(fs::exists(folder.path("both.h5")));
  EXPECT_TRUE(ended(folder.leaklab({"compare", "1.h5", "2.h5"}), 0, {"ksg (1.h5)", "ksg (2.h5)"}));
}

TEST(Run, BadInputStopsBeforeAnyCell) {
  const Workspace folder;
  folder.write("people.csv", people_csv(50));
  folder.write("ragged.csv", "group,height\na,1\nb,2\na,3,4\nb,5\n");
  const std::string good = people_source("['height']") + logged;
  const auto refused = [&](const std::string& spec, const std::string& change,
                           const std::vector<std::string>& parts) {
    EXPECT_TRUE(ended(run_spec(folder, spec, {"--set", change}), 2, parts)) << change;
  };
  refused(good, "source.data=heigt", {"spec.toml:1", "heigt", "height"});
  refused(good, "source.path=ragged.csv", {"ragged.csv:4"});
  refused(good, "source.path=absent.csv", {"absent.csv"});
  refused(good, "samples=51", {"only 50 rows"});
  refused(good + noise, "mechanism.columns=heigt", {"spec.toml:9", "heigt", "height"});
  refused(good + noise, "source.data=job", {"spec.toml:9", "numeric"});
  EXPECT_FALSE(fs::exists(folder.path("log")));
  EXPECT_FALSE(fs::exists(folder.path("out.h5")));
}

TEST(Run, InfiniteInformationAndTooFewRowsAreSkippedNotGuessed) {
  const Workspace folder;
  ASSERT_TRUE(ended(run_spec(folder, gaussian + "dim = 2\n" + noise + "columns = ['x1']\n" + ksg),
                    0, {"infinite"}));
  for (const Row& row : timeless(folder)) {
    EXPECT_EQ(row.at("status"), row.at("metric") == "utility" ? "skipped" : "ok");
    EXPECT_EQ(row.at("value").empty(), row.at("metric") == "utility");
  }
  ASSERT_TRUE(ended(run_spec(folder, gaussian + ksg, {"--set", "samples=3"}), 0));
  EXPECT_EQ(where(timeless(folder), "status", "skipped").size(), 4);
}

TEST(Run, LeakageOfTheCensusFallsAsNoiseGrows) {
  const auto census = census_file();
  if (!census) GTEST_SKIP() << "the census table is absent";
  const Workspace folder;
  ASSERT_TRUE(ended(run_spec(folder, "[source]\nuse = 'table'\npath = '" + census->string() +
                                         "'\nsecret = 'sex'\ndata = ['age', 'hours-per-week']\n"
                                         "[mechanism]\nuse = 'laplace'\nscale = [1, 10, 30]\n"
                                         "[[estimator]]\nuse = 'gaussian'\n"
                                         "[[estimator]]\nuse = 'histogram'\n"),
                    0));
  for (const char* method : {"gaussian", "histogram"}) {
    const auto values =
        column_of(where(where(timeless(folder), "method", method), "metric", "leakage"), "value");
    ASSERT_EQ(values.size(), 3);
    EXPECT_GT(values[0], values[1]);
    EXPECT_GT(values[1], values[2]);
  }
}

TEST(Run, EveryBundledSpecPassesItsChecks) {
  const Workspace folder;
  const bool neural = fs::exists(build_dir() / "lib/leaklab/plugins/estimator-mine.so");
  std::size_t checked = 0;
  for (const auto& entry : fs::recursive_directory_iterator(source_dir() / "experiments")) {
    if (entry.path().extension() != ".toml") continue;
    const Outcome outcome = folder.leaklab({"run", entry.path(), "--dry-run", "--allow-commands"});
    if (!neural && contains(outcome.err, "there is no ")) continue;
    EXPECT_TRUE(ended(outcome, 0)) << entry.path();
    ++checked;
  }
  EXPECT_GT(checked, 0);
}

}  // namespace
}  // namespace leaklab::test
