#include "../../framework/tables/reading.hpp"

namespace leaklab::test {
namespace {

class TableSource : public testing::Test {
 protected:
  Sample draw(Settings settings, const std::string& bytes = people) {
    settings.emplace_back("path", folder.write("people.csv", bytes));
    const Source source = lab.source("table", settings);
    return source.draw(source.population(lab.context()), lab.context());
  }

  std::string error(const Settings& settings) {
    return error_of<BadInput>([&] { draw(settings); });
  }

  static constexpr auto people = "age,sex,job,rich\n30,M,cook,no\n50,F,?,yes\n41,F,nurse,no\n";
  const Settings::value_type secret_sex{"secret", names({"sex"})};
  Workspace folder;
  Lab lab;
};

TEST_F(TableSource, GivesAllRowsInFileOrderAndReadsOnlyTheColumnsUsed) {
  const Sample sample = draw({secret_sex, {"data", names({"rich", "age"})}});
  EXPECT_EQ(describe(sample.secret), "sex(c) M F F");
  EXPECT_EQ(describe(sample.data), "rich(c) no yes no | age(i) 30 50 41");
  EXPECT_EQ(sample.target.columns(), 0U);
  EXPECT_TRUE(lab.recorder().warnings.empty());
}

TEST_F(TableSource, DataDefaultsToAllButTheSecretAndTheTargetInAnyCase) {
  const Sample sample = draw({{"secret", names({"SEX"})}, {"target", names({"Rich"})}});
  EXPECT_EQ(describe(sample.data), "age(i) 30 41 | job(c) cook nurse");
  EXPECT_EQ(describe(sample.target), "Rich(c) no no");
  EXPECT_TRUE(lab.warned("dropped 1 of 3 rows"));
}

TEST_F(TableSource, PassesOnTypesMissingAndFormat) {
  const Sample sample = draw({{"secret", names({"1"})},
                              {"types", types("2", "categorical")},
                              {"missing", "keep"},
                              {"header", false},
                              {"skip", 1},
                              {"decimal", "comma"}},
                             "a;b;c\nM;7;1,250\nF;;2,500\n");
  EXPECT_EQ(describe(sample.data), "2(c) 7 ? | 3 1.25 2.5");
}

TEST_F(TableSource, TakesPatternsInEachRoleAndNumbersForNa) {
  const Sample sample = draw({{"secret", names({"s*", "!sum"})},
                              {"target", names({"s2"})},
                              {"data", names({"!id"})},
                              {"na", Value::list({-200, "N"})}},
                             "id,s1,s2,sum,x\n1,5,6,7,8\n2,5,6,7,-200\n3,N,6,7,8\n");
  EXPECT_EQ(describe(sample.secret), "s1(i) 5");
  EXPECT_EQ(describe(sample.data), "sum(i) 7 | x(i) 8");
}

TEST_F(TableSource, AColumnHasOneRole) {
  EXPECT_TRUE(contains(error({secret_sex, {"data", names({"age", "sex"})}}), "both in data and"));
  EXPECT_TRUE(contains(error({secret_sex, {"target", names({"sex"})}}), "one role"));
  EXPECT_TRUE(contains(error({secret_sex, {"data", names({"Sex"})}}), "one role"));
  EXPECT_TRUE(
      contains(error({{"secret", names({"age", "sex", "job", "rich"})}}), "no column is left"));
  EXPECT_TRUE(contains(error({{"secret", names({})}}), "at least one"));
}

TEST_F(TableSource, SecretBinsHaveEqualMassAndKeepTiesTogether) {
  const auto binned = [&](const std::vector<int>& values, int bins) {
    std::string file = "s,x\n";
    for (const int value : values) file += std::to_string(value) + ",0\n";
    return draw({{"secret", names({"s"})}, {"secret_bins", bins}}, file).secret;
  };
  const Frame even = binned({60, 10, 30, 20, 50, 40}, 3);
  EXPECT_EQ(even[0].levels(), std::vector<std::string>({"10 to 20", "30 to 40", "50 to 60"}));
  EXPECT_EQ(values_of(even[0]), std::vector<double>({2, 0, 1, 0, 2, 1}));
  EXPECT_EQ(binned({0, 0, 0, 0, 0, 0, 1, 2, 3, 4}, 3)[0].levels(),
            std::vector<std::string>({"0", "1 to 2", "3 to 4"}));
  EXPECT_EQ(binned({1, 2, 9, 9, 9, 9, 9, 9}, 2)[0].levels(),
            std::vector<std::string>({"1 to 2", "9"}));
  EXPECT_EQ(binned({5, 5, 7}, 100)[0].levels(), std::vector<std::string>({"5", "7"}));
}

TEST_F(TableSource, TakesEveryFormatKeyOfTheReader) {
  const Settings keys{{"delimiter", "nonsense"}, {"decimal", "nonsense"}, {"header", false},
                      {"encoding", "nonsense"},  {"skip", 1000},          {"first_line", 1000},
                      {"last_line", 1},          {"dates", "nonsense"},   {"dataset", "nonsense"}};
  for (const auto& [key, value] : keys) {
    const std::string message = error({secret_sex, {key, value}});
    EXPECT_NE(message, "no error") << key;
    EXPECT_FALSE(contains(message, "no parameter")) << message;
  }
}

TEST_F(TableSource, ReadsTheCensusTable) {
  const auto census = census_file();
  if (!census) GTEST_SKIP() << "the census table is absent";
  const Source source = lab.source("table", {{"path", census->string()}, secret_sex});
  EXPECT_EQ(source.population(lab.context()), 32561U - 2399U);
  Sample all;
  Frame exact;
  EXPECT_FALSE(source.hand_over(all, exact, lab.context()));
  EXPECT_EQ(all.data.rows(), 32561U);
  EXPECT_TRUE(lab.recorder().warnings.empty());
}

}  // namespace
}  // namespace leaklab::test
