#include <leaklab/random.hpp>

#include <fmt/format.h>

#include "end_to_end/examples.hpp"

namespace leaklab::test {
namespace {

// Height tells of sex. The town does not, and the south has no bonus.
class Resampled : public testing::Test {
 protected:
  static constexpr std::size_t rows = 6000;

  Resampled() {
    Random random(1);
    std::string table = "sex,height,bonus,town,tall\n";
    for (std::size_t row = 0; row < rows; ++row) {
      const bool male = random.below(2) == 1;
      const bool south = random.below(2) == 1;
      const double height = (male ? 176 : 166) + (8 * random.normal());
      table +=
          fmt::format("{},{:.0f},{},{},{}\n", male ? "M" : "F", height,
                      south ? "" : std::to_string(random.below(900)), south ? "south" : "north",
                      height + (20 * random.normal()) > 171 ? "yes" : "no");
    }
    folder_.write("people.csv", table);
  }

  Outcome release(const std::string& source, const std::string& mechanism,
                  std::vector<std::string> more) {
    folder_.write("spec.toml", "[source]\nuse = 'table'\npath = 'people.csv'\nsecret = ['sex']\n" +
                                   source + "\n[mechanism]\nuse = 'resample'\ncells = 4\n" +
                                   mechanism);
    more.insert(more.begin(), {"release", "spec.toml", "--out", "out.csv"});
    return folder_.leaklab(more);
  }

  const Workspace folder_;
};

TEST_F(Resampled, AimsAtTheReleasesCertifiedBudgetAndItsFitServesNewRows) {
  const Outcome outcome =
      release("", "keep = ['town']",
              {"--max-leakage", "0.03", "--certify", "--keep-order", "--save-fit", "people.fit"});
  ASSERT_TRUE(ended(outcome, 0, {": met", "copied as they were: town"}));
  EXPECT_GT(number_after(outcome.out, "fidelity resemblance: "), 0.4);  // the town alone gives 1/4
  ASSERT_TRUE(ended(
      folder_.leaklab({"apply", "people.fit", "people.csv", "--out", "next.csv", "--keep-order"}),
      0, {}));
  const std::vector<Row> real = parse_csv(folder_.read("people.csv"));
  for (const std::string file : {"out.csv", "next.csv"}) {
    ASSERT_TRUE(folder_.read(file).starts_with("height,bonus,town,tall\n"));
    const std::vector<Row> made = parse_csv(folder_.read(file));
    ASSERT_EQ(made.size(), rows);
    std::size_t misplaced = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      ASSERT_EQ(made[row].at("town"), real[row].at("town"));
      misplaced += made[row].at("bonus").empty() != real[row].at("bonus").empty() ? 1 : 0;
    }
    EXPECT_LT(misplaced, rows / 100);
  }
}

TEST_F(Resampled, LeavesRoomForATargetThatIsReleasedToo) {
  EXPECT_TRUE(ended(release("target = ['tall']\ninclude_target = true", "target_weight = 0.2",
                            {"--max-leakage", "0.04"}),
                    0, {": met", "copied as they were: tall"}));
}

}  // namespace
}  // namespace leaklab::test
