#include <cmath>

#include "end_to_end/examples.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

class Mi : public testing::Test {
 protected:
  static constexpr std::size_t rows = 4000;

  Outcome mi(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"mi", table_});
    return folder_.leaklab(arguments);
  }

  const Workspace folder_;
  std::string table_ = folder_.write("people.csv", people_csv(rows));
};

TEST(CommandLine, HelpsAndNamesTheNearest) {
  const Workspace folder;
  EXPECT_TRUE(ended(folder.leaklab({"--help"}), 0, {"run", "compare", "export", "mi", "plugins"}));
  EXPECT_TRUE(ended(folder.leaklab({"--version"}), 0, {"leaklab 0."}));
  EXPECT_TRUE(ended(folder.leaklab({"run", "--help"}), 0, {"--jobs", "--plugin-path"}));
  EXPECT_TRUE(ended(folder.leaklab({}), 2, {"Usage"}));
  EXPECT_TRUE(ended(folder.leaklab({"compair"}), 2, {"nearest is \"compare\""}));
  EXPECT_TRUE(ended(folder.leaklab({"run", "a", "--job", "1"}), 2, {"nearest is \"--jobs\""}));
  EXPECT_TRUE(ended(folder.leaklab({"run", "a", "--jobs", "-1"}), 2, {"whole number"}));
  EXPECT_TRUE(ended(folder.leaklab({"run", "a", "--shard", "5/4"}), 2, {"from 1 to N"}));
  EXPECT_TRUE(ended(folder.leaklab({"run"}), 2, {"SPEC is missing"}));
  EXPECT_TRUE(ended(folder.leaklab({"export", "absent.h5"}), 2, {"cannot read absent.h5"}));
}

TEST(CommandLine, TakesMarksPatternsAndNamesWithCommas) {
  const Workspace folder;
  std::string file = "% a poll\n\"a,b\",PC1,PC2,y\n";
  for (int i = 0; i < 200; ++i) {
    const std::string first = i < 10 ? "N" : std::to_string(i % 3);
    file += first + (i < 30 ? ",-200," : ",7,") + std::to_string(i % 5) + (i % 2 ? ",u\n" : ",v\n");
  }
  const std::string path = folder.write("t.csv", file + "% the end\n");
  const auto mi = [&](const std::string& columns) {
    return folder.leaklab({"mi", path, "--a", columns, "--b", "y", "--na", "N", "--na", "-200",
                           "--comment", "%", "--type", "PC*=integer", "--json"});
  };
  EXPECT_TRUE(ended(mi("a,b"), 0, {R"("a,b")", R"("rows": 190)"}));
  EXPECT_TRUE(ended(mi(R"("a,b",PC2)"), 0, {R"("a,b")", R"("rows": 190)"}));
  EXPECT_TRUE(ended(mi(R"(!"a,b")"), 0, {R"("PC1")", R"("rows": 170)"}));
  EXPECT_TRUE(ended(folder.leaklab({"mi", path, "--a", "a,b", "--b", "y", "--comment", "%"}), 2,
                    {"(--na N)", R"(--type "a,b"=categorical)"}));
}

TEST(CommandLine, ExpandsAStepsPatternsAmongGeneratedColumns) {
  const Workspace folder;
  const auto run = [&](const std::string& columns) {
    const std::string spec = folder.write("s.toml", R"(name = "s"
samples = 300
[[source]]
use = "gaussian"
dim = 2
[[estimator]]
use = "gaussian"
[[mechanism]]
use = "laplace"
scale = 1
columns = )" + columns + "\n");
    return folder.leaklab(
        {"run", spec, "--out", folder.path(std::to_string(columns.size()) + ".h5")});
  };
  EXPECT_TRUE(ended(run(R"(["*1"])"), 0, {}));
  const Outcome none = run(R"(["none*"])");
  EXPECT_TRUE(contains(none.err + none.out, "no column matches")) << none.err;
}

TEST(CommandLine, ListsAndShowsPlugins) {
  const Workspace folder;
  EXPECT_TRUE(ended(folder.leaklab({"plugins", "list"}), 0,
                    {"source/table", "mechanism/laplace", "estimator/ksg", "measure/attack"}));
  EXPECT_TRUE(ended(folder.leaklab({"plugins", "show", "source/gaussian"}), 0,
                    {"dim = 1", "above -1 and below 1"}));
  EXPECT_TRUE(ended(folder.leaklab({"plugins", "show", "ksg"}), 2, {"estimator/ksg"}));
}

TEST_F(Mi, GivesJsonWithTheFieldsOfTheContract) {
  const Outcome outcome = mi({"--a", "group", "--b", "job", "--json"});
  ASSERT_TRUE(ended(outcome, 0,
                    {R"("unit": "nats")", R"("estimator": "auto")", R"("rows": 4000)",
                     R"("warnings": [])", R"("low": 0.)", R"("high": 0.)"}));
  // A fair bit, flipped one time in five.
  const double truth = std::log(2) + (0.8 * std::log(0.8)) + (0.2 * std::log(0.2));
  const double error = std::log(4) * std::sqrt(0.8 * 0.2 / rows);
  EXPECT_NEAR(number_after(outcome.out, "\"value\": "), truth, tolerance(error));
}

TEST_F(Mi, CallsAnEstimateNoBound) {
  EXPECT_TRUE(ended(
      mi({"--a", "group", "--b", "height", "--estimator", "ksg", "--json"}), 0,
      {R"("evidence": "estimate", "confidence": 0.95, "basis": null)", R"("law": "population")"}));
  const Outcome outcome = mi({"--a", "group", "--b", "height", "--estimator", "ksg"});
  EXPECT_TRUE(ended(outcome, 0, {"95% interval"}));
  EXPECT_FALSE(contains(outcome.out, "bound"));
}

TEST_F(Mi, NamesTheEndThatIsABound) {
  std::vector<std::string> words{"--a",         "group",   "--b",   "height",
                                 "--estimator", "infonce", "--set", "epochs=2"};
  EXPECT_TRUE(ended(mi(words), 0, {"the low end: lower bound, at 95% confidence (asymptotic)"}));
  // A difference of two lower bounds is none.
  words.insert(words.end(), {"--given", "job", "--json"});
  EXPECT_TRUE(ended(mi(words), 0, {R"("evidence": "estimate")"}));
}

TEST_F(Mi, DoesNotLoadLibTorchForOtherEstimators) {
  const Outcome outcome = folder_.run({"env", "LD_DEBUG=files", leaklab_program(), "mi", table_,
                                       "--a", "group", "--b", "height", "--estimator", "ksg"});
  EXPECT_TRUE(ended(outcome, 0, {"estimator-ksg.so"}));
  EXPECT_FALSE(contains(outcome.err, "libtorch"));
}

TEST_F(Mi, RanksEachColumn) {
  const Outcome outcome =
      mi({"--each", "--a", "noise,height,job", "--b", "group", "--estimator", "ksg"});
  ASSERT_TRUE(ended(outcome, 0, {"consistent with 0"}));
  EXPECT_LT(outcome.out.find("job"), outcome.out.find("height"));
  EXPECT_LT(outcome.out.find("height"), outcome.out.find("noise"));
  EXPECT_EQ(outcome.out, mi({"--each", "--a", "noise,height,job", "--b", "group", "--estimator",
                             "ksg", "--jobs", "1"})
                             .out);
}

TEST_F(Mi, KnowingTheCommonCauseRemovesTheInformation) {
  const auto p_value = [&](std::vector<std::string> more) {
    more.insert(more.end(), {"--a", "height", "--b", "job", "--estimator", "histogram", "--json",
                             "--permutations", "199"});
    return number_after(mi(more).out, "\"p_value\": ");
  };
  EXPECT_EQ(p_value({}), 1.0 / 200);
  EXPECT_GT(p_value({"--given", "group"}), 1.0 / 200);
  EXPECT_EQ(p_value({"--given", "noise"}), 1.0 / 200);
}

TEST_F(Mi, RefusesWhatItCannotAnswer) {
  EXPECT_TRUE(ended(mi({"--a", "height", "--b", "height"}), 2, {"infinite"}));
  EXPECT_TRUE(ended(mi({"--a", "hieght", "--b", "job"}), 2, {"height"}));
  EXPECT_TRUE(ended(mi({"--a", "height", "--b", "job", "--estimator", "kgs"}), 2, {"ksg"}));
  EXPECT_TRUE(ended(mi({"--a", "height", "--b", "job", "--estimator", "ksg", "--set", "k=0"}), 2,
                    {"at least 1"}));
  EXPECT_TRUE(
      ended(mi({"--a", "height", "--b", "job", "--estimator", "bracket"}), 2, {"in a spec"}));
}

TEST_F(Mi, GivesTheCensusValues) {
  const auto census = census_file();
  if (!census) GTEST_SKIP() << "the census table is absent";
  table_ = *census;
  const auto value = [&](const char* a, const char* b, const char* estimator) {
    return number_after(mi({"--a", a, "--b", b, "--estimator", estimator, "--json"}).out,
                        "\"value\": ");
  };
  EXPECT_NEAR(value("sex", "income", "histogram"), 0.025750, 1e-6);
  EXPECT_NEAR(value("sex", "relationship", "histogram"), 0.273070, 1e-6);
  EXPECT_NEAR(value("education", "income", "histogram"), 0.064657, 1e-6);
  EXPECT_NEAR(value("sex", "race", "histogram"), 0.006561, 1e-6);
  EXPECT_NEAR(value("sex", "hours-per-week", "ksg"), 0.0388, 0.01);
  EXPECT_NEAR(value("sex", "age", "ksg"), 0.0078, 0.01);
  EXPECT_NEAR(value("income", "age", "ksg"), 0.0678, 0.01);
}

}  // namespace
}  // namespace leaklab::test
