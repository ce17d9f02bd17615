// A summary says what stands behind its numbers, and what it lacks.
#include <cmath>

#include "end_to_end/examples.hpp"

namespace leaklab::test {
namespace {

const std::string normal_source = "samples = 2000\n[source]\nuse = 'gaussian'\nrho = 0.9\n";

// The rows of one table of `compare`.
std::vector<Row> table_of(const Workspace& folder, const std::string& title,
                          std::vector<std::string> arguments = {"out.h5"}) {
  arguments.insert(arguments.begin(), {"compare", "--format", "csv"});
  std::vector<Row> rows = parse_csv(folder.leaklab(arguments).out);
  std::erase_if(rows, [&](const Row& row) { return !row.at("table").starts_with(title); });
  return rows;
}

TEST(Frontier, ABudgetIsNeverShownAsALeakage) {
  // The secret is in the size of x, which the judge cannot see.
  std::string table = "s,x\n";
  for (int row = 0; row < 4000; ++row) {
    table += std::to_string(row % 2) + "," +
             std::to_string((row % 4 < 2 ? 1 : -1) * (row % 2 == 0 ? 1 : 9) + (row / 1e5)) + "\n";
  }
  const Workspace folder;
  folder.write("sizes.csv", table);
  const Outcome outcome = run_spec(
      folder,
      "[source]\nuse = 'table'\npath = 'sizes.csv'\nsecret = ['s']\n[mechanism]\nuse = 'laplace'\n"
      "tune = { parameter = 'scale', max_leakage = 0.05, by = 'gaussian', from = 0.1, to = 1 }\n"
      "[estimator]\nuse = 'ksg'\n");
  ASSERT_TRUE(ended(outcome, 0, {"none fits", "unverified"}));
  const double estimate = column_of(where(timeless(folder), "metric", "leakage"), "value").at(0);
  EXPECT_GT(estimate, 0.5);
  EXPECT_NEAR(number_after(outcome.out, "the least leakage is "), estimate, 0.00005);
  EXPECT_FALSE(contains(outcome.out, "upper bound"));
}

TEST(Frontier, TheAimOfAFitIsNoBound) {
  const Workspace folder;
  folder.write("people.csv", people_csv(2000));
  const Outcome outcome =
      run_spec(folder, people_source("['job']") +
                           "[mechanism]\nuse = 'optimal_funnel'\nmax_leakage = 0.01\n"
                           "tune = { parameter = 'max_leakage', max_distortion = 0.2 }\n"
                           "[estimator]\nuse = 'histogram'\n");
  ASSERT_TRUE(ended(outcome, 0));
  const Row row = table_of(folder, "Frontier, the least leakage").at(0);
  EXPECT_EQ(row.at("which is"), "unverified");
  EXPECT_NEAR(std::stod(row.at("leakage")),
              column_of(where(timeless(folder), "metric", "leakage"), "value").at(0), 0.00005);
}

TEST(Frontier, ShowsTheSettingAndTheBoundOfTheCellThatItNames) {
  const Workspace folder;
  ASSERT_TRUE(ended(run_spec(folder, "repeats = 3\n" + normal_source +
                                         "[mechanism]\nuse = 'gaussian'\n"
                                         "tune = { parameter = 'sigma', max_leakage = 0.3 }\n"
                                         "[estimator]\nuse = 'gaussian'\n"),
                    0, {"at 95% confidence", "over all tries"}));
  const Row shown = table_of(folder, "Frontier").at(0);
  const Row cell = where(timeless(folder), "cell", shown.at("cell")).at(0);
  EXPECT_NEAR(number_after(shown.at("mechanism"), "sigma="), std::stod(cell.at("mechanism.sigma")),
              0.0005);
  EXPECT_NEAR(std::stod(shown.at("leakage")), std::stod(cell.at("tuning.high")), 0.00005);
  EXPECT_EQ(cell.at("tuning.evidence"), "upper bound");
  EXPECT_EQ(cell.at("tuning.confidence"), "0.95");
}

TEST(Frontier, ABudgetThatCannotBeMetIsNamedInTheUnitOfTheSpec) {
  const Workspace folder;
  run_spec(folder, "unit = 'bits'\n" + normal_source +
                       "[mechanism]\nuse = 'gaussian'\n"
                       "tune = { parameter = 'sigma', max_leakage = 0.01, from = 0.1, to = 1 }\n"
                       "[estimator]\nuse = 'gaussian'\n");
  EXPECT_TRUE(contains(timeless(folder).at(0).at("message"), "the budget of 0.01 bits about s1"));
}

TEST(Comparing, ShowsFilesInBitsAndNatsInOneUnit) {
  const Workspace folder;
  const std::string bracket = "[estimator]\nuse = 'bracket'\n";
  folder.write("nats.toml", normal_source + "[mechanism]\nuse = 'gaussian'\nsigma = 1\n" + bracket);
  folder.write("bits.toml", "unit = 'bits'\n" + normal_source +
                                "[mechanism]\nuse = 'gaussian'\n"
                                "tune = { parameter = 'sigma', max_leakage = 0.2 }\n" +
                                bracket);
  for (const std::string name : {"nats", "bits"}) {
    ASSERT_TRUE(ended(folder.leaklab({"run", name + ".toml", "--out", name + ".h5"}), 0));
  }
  EXPECT_TRUE(ended(folder.leaklab({"compare", "nats.h5", "bits.h5"}), 0,
                    {"bits.h5 is in bits, and is shown here in nats"}));
  const Row own = timeless(folder, "bits.h5").at(0);
  const Row shown = table_of(folder, "Frontier", {"nats.h5", "bits.h5"}).at(0);
  EXPECT_NEAR(std::stod(shown.at("budget")), 0.2 * std::log(2), 0.00005);
  EXPECT_NEAR(std::stod(shown.at("leakage")), std::stod(own.at("tuning.high")) * std::log(2),
              0.00005);
  for (const Row& row : table_of(folder, "Estimates", {"bits.h5", "nats.h5"})) {
    EXPECT_EQ(row.at("unit"), "bits");
  }
}

TEST(Comparing, KeepsApartTwoTablesOfOneNameInTwoUnits) {
  const Workspace folder;
  const std::string spec = people_source("['height']") + "[estimator]\nuse = 'gaussian'\n";
  int seed = 1;
  for (const std::string unit : {"nats", "bits"}) {
    folder.write("people.csv", people_csv(500, seed++));
    folder.write("spec.toml",
                 "seed = " + std::to_string(seed) + "\nunit = '" + unit + "'\n" + spec);
    ASSERT_TRUE(ended(folder.leaklab({"run", "spec.toml", "--out", unit + ".h5"}), 0));
  }
  EXPECT_TRUE(ended(folder.leaklab({"compare", "nats.h5", "bits.h5"}), 0,
                    {"table (nats.h5)", "table (bits.h5)"}));
}

TEST(Comparing, SaysOnWhichTasksAnEstimatorGaveNothing) {
  const Workspace folder;
  // `bracket` needs a density, which only one of the two mechanisms has.
  const Outcome outcome =
      run_spec(folder, normal_source +
                           "[[mechanism]]\nuse = 'gaussian'\n[[mechanism]]\nuse = 'learner'\n"
                           "[[estimator]]\nuse = 'bracket'\n[[estimator]]\nuse = 'gaussian'\n");
  const auto pooled = table_of(folder, "Means", {"out.h5", "--by", "estimator"});
  EXPECT_EQ(where(pooled, "method", "bracket").at(0).at("missing"), "1 of 2 tasks") << outcome.out;
  EXPECT_EQ(where(where(pooled, "method", "gaussian"), "metric", "leakage").at(0).at("missing"),
            "");
}

TEST(Comparing, SaysThatARunIsIncomplete) {
  const Workspace folder;
  const std::string spec = "repeats = 4\n" + normal_source + "[estimator]\nuse = 'gaussian'\n";
  ASSERT_TRUE(ended(run_spec(folder, spec, {"--shard", "1/2"}), 0));
  const std::string caution = "2 of 4 cells are missing";
  EXPECT_TRUE(ended(folder.leaklab({"compare", "out.h5"}), 0, {caution}));
  EXPECT_TRUE(ended(folder.leaklab({"compare", "out.h5", "--format", "csv"}), 0, {caution}));
  EXPECT_TRUE(ended(folder.leaklab({"export", "out.h5"}), 0, {caution}));
  ASSERT_TRUE(ended(run_spec(folder, spec), 0));
  EXPECT_FALSE(contains(folder.leaklab({"compare", "out.h5"}).out, "missing"));
}

TEST(Comparing, SaysOfWhichRowsABoundSpeaksAndThatAMeanIsNone) {
  const Workspace folder;
  folder.write("people.csv", people_csv(300));
  const std::string spec =
      people_source("['height']") +
      "[mechanism]\nuse = 'generalize'\nk = 60\n[estimator]\nuse = 'bracket'\n";
  const Outcome once = run_spec(folder, spec);
  EXPECT_TRUE(ended(once, 0, {"bracket: exact", "the half that a fit or tuning did not see"}));
  EXPECT_TRUE(ended(run_spec(folder, "repeats = 2\n" + spec), 0, {"which bound no one cell"}));
}

TEST(Merging, TellsScriptsOfOneNameApartByTheirMethods) {
  const Workspace folder;
  const auto run = [&](const std::string& label, const std::string& answer,
                       const std::string& out) {
    folder.write("guess.sh", "echo " + answer + "\n");
    folder.write("spec.toml", "seed = " + answer + "\n" + normal_source +
                                  "[estimator]\nuse = 'command'\n"
                                  "program = ['sh', 'guess.sh']\nlabel = '" +
                                  label + "'\n");
    return folder.leaklab({"run", "spec.toml", "--allow-commands", "--out", out});
  };
  ASSERT_TRUE(ended(run("mine", "1", "first.h5"), 0));
  ASSERT_TRUE(ended(run("yours", "2", "other.h5"), 0));
  ASSERT_TRUE(ended(run("mine", "3", "edited.h5"), 0));
  EXPECT_TRUE(ended(folder.leaklab({"merge", "first.h5", "other.h5", "--out", "a.h5"}), 0));
  EXPECT_TRUE(ended(folder.leaklab({"merge", "first.h5", "edited.h5", "--out", "b.h5"}), 2,
                    {"different contents of guess.sh"}));
}

TEST(Merging, RefusesShardsOfOtherDataOrInAnotherUnit) {
  const Workspace folder;
  folder.write("spec.toml", people_source("['height']") +
                                "[mechanism]\nuse = 'laplace'\nscale = [1, 2]\n"
                                "[estimator]\nuse = 'gaussian'\n");
  const auto shard = [&](const std::string& part, const std::string& out, const std::string& unit) {
    return folder.leaklab(
        {"run", "spec.toml", "--shard", part, "--out", out, "--set", "unit=" + unit});
  };
  const auto merged = [&](const std::string& second) {
    return folder.leaklab({"merge", "first.h5", second, "--out", "all.h5"});
  };
  folder.write("people.csv", people_csv(300));
  ASSERT_TRUE(ended(shard("1/2", "first.h5", "nats"), 0));
  ASSERT_TRUE(ended(shard("2/2", "second.h5", "nats"), 0));
  ASSERT_TRUE(ended(shard("2/2", "bits.h5", "bits"), 0));
  folder.write("people.csv", people_csv(300, 2));
  ASSERT_TRUE(ended(shard("2/2", "stale.h5", "nats"), 0));
  EXPECT_TRUE(ended(merged("stale.h5"), 2, {"different contents of people.csv"}));
  EXPECT_TRUE(ended(merged("bits.h5"), 2, {"bits.h5 is in bits and first.h5 in nats"}));
  EXPECT_FALSE(std::filesystem::exists(folder.path("all.h5")));
  EXPECT_TRUE(ended(folder.leaklab({"compare", "first.h5", "stale.h5"}), 0, {"table (stale.h5)"}));
  EXPECT_TRUE(ended(merged("second.h5"), 0, {"2 cells"}));
}

}  // namespace
}  // namespace leaklab::test
