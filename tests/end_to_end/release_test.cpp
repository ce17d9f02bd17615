#include <algorithm>
#include <cmath>

#include "end_to_end/examples.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

namespace fs = std::filesystem;

const std::string tuned_noise =
    "[mechanism]\nuse = 'laplace'\ntune = { parameter = 'scale', max_leakage = 0.06 }\n";

class Release : public testing::Test {
 protected:
  static constexpr std::size_t rows = 3000;

  Release() { folder_.write("people.csv", people_csv(rows)); }

  Outcome release(const std::string& spec, std::vector<std::string> more = {}) {
    folder_.write("spec.toml", spec);
    more.insert(more.begin(), {"release", "spec.toml", "--out", "out.csv"});
    return folder_.leaklab(more);
  }

  std::vector<Row> released() const { return parse_csv(folder_.read("out.csv")); }
  std::vector<Row> original() const { return parse_csv(folder_.read("people.csv")); }
  bool written() const { return fs::exists(folder_.path("out.csv")); }

  const Workspace folder_;
};

TEST_F(Release, PrintsFidelityBesideTheSpecsMeasuresAndWarnsOfACollapsedColumn) {
  const Outcome outcome =
      release(people_source("['height']") +
              "[mechanism]\nuse = 'generalize'\nk = 1000\n[measure]\nuse = 'distortion'\n");
  ASSERT_TRUE(ended(outcome, 0, {"distortion mean_squared", "two halves of the real table"}));
  EXPECT_NEAR(number_after(outcome.out, "fidelity one_way: "), 0.9, 0.02);  // one decile is left
  EXPECT_TRUE(contains(outcome.err, "collapsed in the release"));
}

TEST_F(Release, WritesOnlyTheReleasedColumnsWithFreshNoiseOnAGrid) {
  const std::string spec = people_source("['height']") + tuned_noise;
  const Outcome outcome = release(spec, {"--keep-order"});
  ASSERT_TRUE(ended(outcome, 0,
                    {"H(S)", "did not see", "all 3000 rows", "person_p99", "I(X;Y)", ": met",
                     "side knowledge", "none is claimed"}));
  const std::string first = folder_.read("out.csv");
  EXPECT_TRUE(first.starts_with("height\n"));
  const double scale = number_after(outcome.out, "scale = ");
  const double grid = number_after(outcome.out, "height (to ");
  EXPECT_GT(grid, scale / 80);
  std::vector<double> sizes = column_of(released(), "height");
  const auto before = column_of(original(), "height");
  ASSERT_EQ(sizes.size(), rows);
  for (std::size_t row = 0; row < rows; ++row) {
    EXPECT_NEAR(std::remainder(sizes[row], grid), 0, 1e-9);
    sizes[row] = std::abs(sizes[row] - before[row]);
  }
  // This noise has no seed, so the test allows six standard errors.
  EXPECT_NEAR(mean(sizes), scale, 1.5 * tolerance_of_mean(sizes));
  ASSERT_TRUE(ended(release(spec, {"--keep-order"}), 0));
  EXPECT_NE(folder_.read("out.csv"), first);
}

TEST_F(Release, ShufflesRowsAndDefusesFormulas) {
  ASSERT_TRUE(ended(release(people_source("['id', 'job', 'height']") +
                            "[mechanism]\nuse = 'laplace'\ncolumns = ['height']\n"),
                    0, {"shuffled", "no leakage budget"}));
  const auto table = original();
  std::vector<double> ids = column_of(released(), "id");
  EXPECT_FALSE(std::ranges::is_sorted(ids));
  for (const Row& row : released()) {
    EXPECT_EQ(row.at("job"),
              table.at(std::stoul(row.at("id"))).at("job") == "clerk" ? "clerk" : "'=cook");
  }
  std::ranges::sort(ids);
  EXPECT_EQ(ids, column_of(table, "id"));
}

TEST_F(Release, RefusesABudgetThatIsNotMet) {
  EXPECT_TRUE(
      ended(release(people_source("['height']") + "[mechanism]\nuse = 'laplace'\nscale = 0.1\n",
                    {"--max-leakage", "0.01", "--save-fit", "fit"}),
            1, {"is not met", "add noise"}));
  EXPECT_TRUE(ended(release(people_source("['height', 'job']") + tuned_noise), 1,
                    {"cannot be met", "untouched"}));
  EXPECT_FALSE(written());
  EXPECT_FALSE(fs::exists(folder_.path("fit")));
}

TEST_F(Release, RefusesABudgetThatCannotBeVerified) {
  EXPECT_TRUE(ended(release(people_source("['height']") + "[mechanism]\nuse = 'learner'\n",
                            {"--max-leakage", "0.1"}),
                    1, {"cannot be verified", "density"}));
  const std::string spec =
      people_source("['height']") + "[mechanism]\nuse = 'laplace'\nscale = 1\n";
  const std::vector<std::string> continuous{"--set", "source.secret=noise", "--max-leakage",
                                            "0.05"};
  EXPECT_TRUE(ended(release(spec, continuous), 1, {"secret_bins"}));
  EXPECT_FALSE(written());
  auto binned = continuous;
  binned.insert(binned.end(), {"--set", "source.secret_bins=4"});
  EXPECT_TRUE(ended(release(spec, binned), 0));
}

TEST_F(Release, CountsAnIncludedTargetInTheLeakage) {
  const std::string spec = people_source("['height']") + "target = 'job'\n" + tuned_noise;
  ASSERT_TRUE(ended(release(spec), 0, {"prediction"}));
  EXPECT_EQ(released().at(0).size(), 1);
  // The job alone leaks 0.19 nats.
  EXPECT_TRUE(ended(release("include_target = true\n" + spec), 1, {"target leaks too"}));
  ASSERT_TRUE(ended(
      release("include_target = true\n" + spec, {"--set", "mechanism.tune.max_leakage=0.26"}), 0));
  EXPECT_TRUE(folder_.read("out.csv").starts_with("height,job\n"));
}

TEST_F(Release, AppliesASavedFitToNewRows) {
  const std::string spec = people_source("['height']") + tuned_noise;
  const Outcome fitted = release(spec, {"--save-fit", "fit"});
  ASSERT_TRUE(ended(fitted, 0));
  EXPECT_EQ(fs::status(folder_.path("fit")).permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
  // The same rows twice: other rows for the fit, which a new tuning would answer differently.
  const std::string table = people_csv(rows);
  folder_.write("people.csv", table + table.substr(table.find('\n') + 1));
  const Outcome loaded = release(spec, {"--load-fit", "fit"});
  ASSERT_TRUE(ended(loaded, 0, {"all 6000 rows"}));
  EXPECT_EQ(number_after(loaded.out, "scale = "), number_after(fitted.out, "scale = "));

  EXPECT_TRUE(
      ended(release(spec, {"--load-fit", "fit", "--set", "source.data=noise"}), 2, {"columns"}));
  EXPECT_TRUE(ended(release(spec, {"--load-fit", "fit", "--set", "mechanism.relative=true"}), 2,
                    {"the fit is of"}));
  folder_.write("fit", folder_.read("fit") + "x");
  EXPECT_TRUE(ended(release(spec, {"--load-fit", "fit"}), 2, {"damaged"}));
}

TEST_F(Release, ReleasesTheFitOfAStoredCell) {
  ASSERT_TRUE(ended(run_spec(folder_, "repeats = 2\n" + people_source("['height']") + tuned_noise +
                                          "[estimator]\nuse = 'gaussian'\n"),
                    0));
  const Row cell = timeless(folder_).back();
  const std::vector<std::string> command{"release",       "--from", "out.h5", "--cell",
                                         cell.at("cell"), "--out",  "out.csv"};
  const Outcome outcome = folder_.leaklab(command);
  ASSERT_TRUE(ended(outcome, 0));
  EXPECT_NEAR(number_after(outcome.out, "scale = "), std::stod(cell.at("mechanism.scale")), 1e-4);
  folder_.write("people.csv", people_csv(rows, 2));
  EXPECT_TRUE(ended(folder_.leaklab(command), 2, {"has changed"}));
}

TEST_F(Release, ClaimsAnEpsilonOnlyWhenNothingCameFromTheData) {
  const std::string noise =
      "{ use = 'laplace', columns = ['height'], epsilon = 1, bounds = { height = [-3, 4] } }";
  const auto steps = [&](const std::string& more) {
    return people_source("['height', 'job']") + "[mechanism]\nsteps = [" + noise + more + "]\n";
  };
  const std::string response = ", { use = 'randomized_response', columns = ['job'], epsilon = 0.5";
  EXPECT_TRUE(ended(release(steps(response + ", categories = { job = ['clerk', '=cook'] } }")), 0,
                    {"epsilon = 1.5, delta = 0", "grid of"}));
  EXPECT_TRUE(ended(release(steps(response + " }")), 0, {"none is claimed", "from the data"}));
  EXPECT_TRUE(ended(release(steps("")), 0, {"none is claimed", "\"job\" passes untouched"}));
}

TEST_F(Release, RefusesASweepAndNeverReplacesItsInput) {
  const std::string spec = people_source("['height']") + "[mechanism]\nuse = 'laplace'\n";
  EXPECT_TRUE(ended(release(spec + "scale = [1, 2]\n"), 2, {"spec.toml:6", "one mechanism"}));
  folder_.write("spec.toml", spec);
  EXPECT_TRUE(ended(folder_.leaklab({"release", "spec.toml", "--out", "./people.csv"}), 2,
                    {"would replace"}));
  EXPECT_EQ(folder_.read("people.csv"), people_csv(rows));
}

}  // namespace
}  // namespace leaklab::test
