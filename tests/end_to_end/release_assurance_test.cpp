// A release says no more than its checks have shown, of the very file that it writes.
#include <leaklab/random.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

#include "end_to_end/examples.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

const std::string groups_of_five = "[mechanism]\nuse = 'generalize'\nk = 5\n";

std::vector<std::string> lines_of(const std::string& text) {
  std::istringstream in(text);
  std::vector<std::string> lines;
  for (std::string line; std::getline(in, line);) lines.push_back(line + "\n");
  return lines;
}

std::string text_of(const std::vector<std::string>& lines) {
  return std::accumulate(lines.begin(), lines.end(), std::string());
}

class Assurance : public testing::Test {
 protected:
  static constexpr std::size_t rows = 3000;

  Assurance() { folder_.write("people.csv", people_csv(rows)); }

  Outcome release(const std::string& spec, std::vector<std::string> more = {}) const {
    std::filesystem::remove(folder_.path("out.csv"));
    folder_.write("spec.toml", spec);
    more.insert(more.begin(), {"release", "spec.toml", "--out", "out.csv"});
    const Outcome outcome = folder_.leaklab(more);
    EXPECT_EQ(std::filesystem::exists(folder_.path("out.csv")), outcome.status == 0);
    return outcome;
  }

  double smallest_group() const {
    std::map<Row, double> sizes;
    for (const Row& row : parse_csv(folder_.read("out.csv"))) ++sizes[row];
    return std::ranges::min_element(sizes, {}, [](const auto& size) { return size.second; })
        ->second;
  }

  const Workspace folder_;
};

TEST_F(Assurance, NamesTheBinsOfASecretAndWarnsOfItsExactValue) {
  // The data tell where in its half the salary lies, and nothing of which half that is.
  std::string table = "salary,place\n";
  Random random(1);
  for (std::size_t row = 0; row < rows; ++row) {
    const double place = random.uniform(0, 1500);
    table +=
        std::to_string(row % 2 == 0 ? place : place + 1500) + "," + std::to_string(place) + "\n";
  }
  folder_.write("pay.csv", table);
  const std::string spec =
      "[source]\nuse = 'table'\npath = 'pay.csv'\nsecret = ['salary']\nsecret_bins = 2\n"
      "[mechanism]\nuse = 'laplace'\nscale = 15\n[estimator]\nuse = 'bracket'\n";
  const Outcome outcome = release(spec, {"--max-leakage", "0.02"});
  ASSERT_TRUE(ended(outcome, 0, {"I(S;Y) about salary in 2 bins\n", ": met", "an estimated "}));
  EXPECT_TRUE(ended(release(spec, {"--max-leakage", "0.02", "--set", "source.secret_bins=4"}), 1,
                    {"about salary in 4 bins"}));

  const Outcome seeded = run_spec(folder_, spec);
  ASSERT_TRUE(ended(seeded, 0, {"salary in 2 bins", "the exact salary"}));
  // I = h(Y) - h(noise), which is log(1500) - log(2e 15) = 2.91 but for 0.02 from the two edges.
  // The estimator's standard error at 3,000 rows is about 0.025.
  EXPECT_NEAR(number_after(seeded.out + seeded.err, "an estimated "), 2.93, tolerance(0.025));
  EXPECT_TRUE(ended(folder_.leaklab({"compare", "out.h5"}), 0, {"salary in 2 bins"}));
  EXPECT_EQ(timeless(folder_).at(0).at("about"), "salary in 2 bins");
}

TEST_F(Assurance, NamesTheBinsOfASourceThatGivesNoExactSecret) {
  EXPECT_TRUE(
      ended(release("[source]\nuse = 'binning'\nsecret_bins = 3\n[mechanism]\nuse = 'laplace'\n"),
            0, {"about pay, any number in at most 3 bins\n", "no budget covers the exact"}));
}

TEST_F(Assurance, RowsWhoseSecretDoesNotVaryVerifyNothing) {
  const std::string spec = people_source("['height']") + "missing = 'keep'\n" +
                           "[mechanism]\nuse = 'laplace'\n"
                           "tune = { parameter = 'scale', max_leakage = 0.06 }\n";
  ASSERT_TRUE(ended(release(spec, {"--save-fit", "fit"}), 0));
  for (const std::string other : {",a,", ",,"}) {
    std::vector<std::string> lines = lines_of(people_csv(rows));
    for (std::string& line : lines) {
      if (contains(line, ",b,")) line.replace(line.find(",b,"), 3, other);
    }
    folder_.write("people.csv", text_of(lines));
    const std::vector<std::string> reason{"cannot be verified: the secret does not vary"};
    EXPECT_TRUE(ended(release(spec, {"--load-fit", "fit"}), 1, reason));
    EXPECT_TRUE(ended(release(spec), 1, reason));
    EXPECT_TRUE(ended(release(people_source("['height']") + "missing = 'keep'\n" + groups_of_five),
                      0, {"unknown: the secret does not vary"}));
  }
}

TEST_F(Assurance, WarnsOfABudgetThatLimitsNothing) {
  const std::string spec = people_source("['height']") + "[mechanism]\nuse = 'laplace'\n";
  EXPECT_TRUE(ended(release(spec, {"--max-leakage", "0.7"}), 0, {"limits nothing"}));
  EXPECT_FALSE(contains(release(spec, {"--max-leakage", "0.6"}).err, "limits nothing"));
}

TEST_F(Assurance, HoldsASavedFitToTheGroupsThatItPromises) {
  const std::string spec = people_source("['height', 'noise']") + groups_of_five;
  const Outcome fitted = release(spec, {"--save-fit", "fit"});
  ASSERT_TRUE(ended(fitted, 0, {"\n  l: ", "\n  t: "}));
  EXPECT_EQ(number_after(fitted.out, "\n  k: "), smallest_group());
  folder_.write("people.csv", people_csv(200, 2));
  EXPECT_TRUE(ended(release(spec, {"--load-fit", "fit", "--save-fit", "copy"}), 1,
                    {"k is 1, not the 5 asked for", "l: 1", "t: "}));
  EXPECT_FALSE(std::filesystem::exists(folder_.path("copy")));
}

// Groups of n rows leak about 1 / 2n nats of a bit that they do not depend on. They have some 7
// rows in the unseen half and 14 in the table, so a budget of 0.06 lies between the two checks.
TEST_F(Assurance, ASavedFitGetsTheVerdictThatItGotOnItsOwnTable) {
  const std::string spec = people_source("['noise']") + groups_of_five;
  const Outcome saved = release(spec, {"--save-fit", "fit"});
  ASSERT_TRUE(ended(saved, 0));
  const Outcome fresh = release(spec, {"--max-leakage", "0.06"});
  ASSERT_TRUE(ended(fresh, 1, {"1500 rows that the fit did not see"}));
  const std::vector<std::string> loading{"--max-leakage", "0.06", "--load-fit", "fit"};
  EXPECT_EQ(release(spec, loading).err, fresh.err);

  ASSERT_TRUE(ended(release(spec, {"--load-fit", "fit", "--save-fit", "copy"}), 0));
  EXPECT_EQ(release("seed = 7\n" + spec, {"--max-leakage", "0.06", "--load-fit", "copy"}).err,
            fresh.err);

  std::vector<std::string> lines = lines_of(people_csv(rows));
  std::reverse(lines.begin() + 1, lines.end());
  lines.push_back("3000,a,0.5,clerk,0.25\n");
  folder_.write("people.csv", text_of(lines));
  EXPECT_TRUE(ended(release(spec, loading), 1, {"did not see when it was made"}));

  lines = lines_of(people_csv(rows));
  lines.front().replace(lines.front().find("group"), 5, "caste");
  lines.pop_back();
  folder_.write("people.csv", text_of(lines));
  std::vector<std::string> renamed = loading;
  renamed.insert(renamed.end(), {"--set", "source.secret=['caste']"});
  EXPECT_TRUE(ended(release(spec, renamed), 1, {"about caste", "did not see when it was made"}));

  lines = lines_of(people_csv(rows));
  std::reverse(lines.begin() + 1, lines.end());
  for (std::string& line : lines) {
    for (const std::string label : {",a,", ",b,"}) {
      if (contains(line, label)) line.insert(line.find(label) + 1, "group ");
    }
  }
  folder_.write("people.csv", text_of(lines));
  EXPECT_TRUE(ended(release(spec, loading), 1, {"did not see when it was made"}));

  folder_.write("people.csv", people_csv(10 * rows, 2));
  const Outcome other = release(spec, loading);
  EXPECT_TRUE(ended(other, 0, {": met"}));
  EXPECT_FALSE(contains(other.out, "did not see"));
}

TEST_F(Assurance, ASavedFitTellsOtherPeopleWithTheSameDataByTheirSecrets) {
  const auto write_table = [&](bool telling) {
    std::string table = "s,age\n";
    for (int row = 0; row < 400; ++row) {
      table += std::to_string(telling ? row % 10 / 5 : row / 10 % 2) + "," +
               std::to_string(row % 10) + "\n";
    }
    folder_.write("ages.csv", table);
  };
  const std::string spec =
      "[source]\nuse = 'table'\npath = 'ages.csv'\nsecret = ['s']\n" + groups_of_five;
  write_table(true);
  ASSERT_TRUE(ended(release(spec, {"--save-fit", "fit"}), 0));
  write_table(false);
  EXPECT_TRUE(ended(release(spec, {"--load-fit", "fit", "--max-leakage", "0.01"}), 0, {": met"}));
}

TEST_F(Assurance, ATunedFitThatMetItsBudgetMeetsItAgain) {
  const std::string spec = people_source("['height']") +
                           "[mechanism]\nuse = 'laplace'\nrelative = true\n"
                           "tune = { parameter = 'scale', max_leakage = 0.06 }\n";
  const auto leakage_part = [](const Outcome& outcome) {
    const std::size_t start = outcome.out.find("Leakage I(S;Y)");
    return outcome.out.substr(start, outcome.out.find("Utility") - start);
  };
  const Outcome saved = release(spec, {"--save-fit", "fit"});
  ASSERT_TRUE(ended(saved, 0, {": met, at 95% confidence", "under the table's own law"}));
  EXPECT_EQ(leakage_part(release(spec, {"--load-fit", "fit"})), leakage_part(saved));
}

TEST_F(Assurance, MeasuresAreOfTheFileThatIsWritten) {
  const Outcome groups =
      release(people_source("['height']") + groups_of_five + "[measure]\nuse = 'anonymity'\n");
  ASSERT_TRUE(ended(groups, 0));
  EXPECT_EQ(number_after(groups.out, "anonymity k: "), smallest_group());

  const Outcome noise = release(people_source("['height']") +
                                    "[mechanism]\nuse = 'laplace'\n"
                                    "tune = { parameter = 'scale', max_distortion = 0.5 }\n",
                                {"--keep-order"});
  ASSERT_TRUE(ended(noise, 0, {"distortion budget of 0.5000: met, at 95% confidence"}));
  const auto before = column_of(parse_csv(people_csv(rows)), "height");
  std::vector<double> squares = column_of(parse_csv(folder_.read("out.csv")), "height");
  for (std::size_t row = 0; row < rows; ++row)
    squares[row] = std::pow(squares[row] - before[row], 2);
  EXPECT_NEAR(number_after(noise.out, "mean_squared: "), mean(squares), 0.00005);  // four decimals
}

TEST_F(Assurance, AColumnOfOneGroupIsRoundedByItsSize) {
  std::string table = "s,age\n";
  for (int row = 0; row < 600; ++row) {
    table += std::to_string(row % 2) + "," + std::to_string(30.1 + (row % 41)) + "\n";
  }
  folder_.write("ages.csv", table);
  ASSERT_TRUE(ended(release("[source]\nuse = 'table'\npath = 'ages.csv'\nsecret = ['s']\n"
                            "[mechanism]\nuse = 'generalize'\nk = 200\n"),
                    0, {"age (to 1)"}));
}

TEST_F(Assurance, NeverMeasuresCategoriesThatAPrivateReleaseWouldReadOtherwise) {
  std::string table = "s,w\n";
  for (int row = 0; row < 200; ++row) table += row % 2 == 0 ? "F,True\n" : "M,False\n";
  folder_.write("flags.csv", table);
  const auto spec = [](const std::string& categories) {
    return "[source]\nuse = 'table'\npath = 'flags.csv'\nsecret = ['s']\ndata = ['w']\n"
           "[estimator]\nuse = 'bracket'\n"
           "[mechanism]\nuse = 'randomized_response'\nepsilon = 2\ncategories = { w = " +
           categories + " }\n";
  };
  const std::vector<std::string> hint{"which the table spells"};
  EXPECT_TRUE(ended(release(spec("['0', '1']")), 0, {"epsilon = 2", "fills its gaps"}));
  EXPECT_TRUE(ended(release(spec("['0', '1']"), {"--max-leakage", "0.01"}), 2, hint));
  EXPECT_TRUE(ended(run_spec(folder_, spec("['true', 'false']")), 2, hint));
  ASSERT_TRUE(ended(run_spec(folder_, spec("['True', 'False']")), 0));
  const double flip = 1 / (1 + std::exp(2));
  EXPECT_NEAR(column_of(where(timeless(folder_), "metric", "leakage"), "value").at(0),
              std::log(2) + (flip * std::log(flip)) + ((1 - flip) * std::log1p(-flip)), 1e-9);
}

TEST_F(Assurance, SaysWhichMeasuresDidNotApply) {
  EXPECT_TRUE(ended(release(people_source("['height']") +
                            "[mechanism]\nuse = 'laplace'\n[measure]\nuse = 'prediction'\n"),
                    0, {"not measured, prediction: "}));
}

}  // namespace
}  // namespace leaklab::test
