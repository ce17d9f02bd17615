#include "ledger/ledger.hpp"

#include <gtest/gtest.h>
#include <signal.h>
#include <unistd.h>
#include <leaklab/error.hpp>
#include <leaklab/random.hpp>

#include "support/workspace.hpp"

namespace leaklab::test {
namespace {

TEST(Amount, ReadsAndWritesDecimalsExactly) {
  for (const auto& [typed, shown] :
       std::map<std::string, std::string>{{"0.10", "0.1"},
                                          {".5", "0.5"},
                                          {"1E+2", "100"},
                                          {"012.5e-3", "0.0125"},
                                          {"1e-300", "1e-300"},
                                          {"25e299", ""},
                                          {"1.5e20", "1.5e20"},
                                          {"", ""},
                                          {"0", ""},
                                          {"1e", ""},
                                          {"0x1", ""},
                                          {"1,5", ""},
                                          {"1." + std::string(500, '3'), ""}}) {
    if (shown.empty()) {
      EXPECT_THROW(Amount::parse(typed), BadInput) << typed;
    } else {
      EXPECT_EQ(Amount::parse(typed).text(), shown);
    }
  }
  EXPECT_LT(Amount::parse("0.1").rounded_down(), 0.1);
}

TEST(Amount, AddsAndSubtractsAsIntegersDo) {
  Random random(1);
  const auto millionths = [](std::uint64_t n) { return Amount::parse(std::to_string(n) + "e-6"); };
  for (int i = 0; i < 500; ++i) {
    const std::uint64_t a = 1 + random.below(1'000'000'000'000);
    const std::uint64_t b = 1 + random.below(1'000'000'000);
    EXPECT_EQ(Amount::parse((millionths(a) + millionths(b)).text()), millionths(a + b));
    EXPECT_EQ(millionths(a + b) - millionths(b), millionths(a));
  }
}

struct Ledger : testing::Test {
  std::vector<std::string> command(const std::string& epsilon, const std::string& budget = "1",
                                   const std::string& file = "book") const {
    return {leaklab_program(), "query",    table, "--count",  "--json", "--epsilon",
            epsilon,           "--ledger", file,  "--budget", budget};
  }
  int spend(const std::string& epsilon) const { return folder.run(command(epsilon)).status; }

  Workspace folder;
  std::string table = folder.write("t.csv", "x\n1\n");
};

TEST_F(Ledger, TenTenthsFitABudgetOfOne) {
  for (int i = 0; i < 10; ++i) EXPECT_EQ(spend("0.1"), 0);
  const Outcome refused = folder.run(command("0.1"));
  EXPECT_EQ(refused.status, 1);
  EXPECT_EQ(refused.out, "");
  EXPECT_TRUE(contains(folder.leaklab({"ledger", "book"}).out, "spent 1, remaining 0"));
}

TEST_F(Ledger, NothingFitsOnceItIsSpent) {
  EXPECT_TRUE(contains(folder.run(command("0.1")).out, "\"remaining\": 0.9,"));
  EXPECT_EQ(spend("0.9"), 0);
  EXPECT_EQ(spend("1e-300"), 1);
}

TEST_F(Ledger, TheBudgetCanBeRepeatedButNotChanged) {
  EXPECT_EQ(spend("0.5"), 0);
  EXPECT_EQ(folder.run(command("0.25", "1.00")).status, 0);
  EXPECT_EQ(folder.run(command("0.25", "2")).status, 2);
  EXPECT_EQ(folder.leaklab({"query", table, "--count", "--epsilon", "1", "--ledger", "new"}).status,
            2);
}

TEST_F(Ledger, LinksCannotForkIt) {
  std::filesystem::create_symlink("book", folder.path("alias"));
  EXPECT_EQ(folder.run(command("0.6", "1", "alias")).status, 2);
  EXPECT_EQ(spend("0.3"), 0);
  EXPECT_EQ(folder.run(command("0.6", "1", "alias")).status, 0);
  EXPECT_EQ(spend("0.3"), 1);
  std::filesystem::create_hard_link(folder.path("book"), folder.path("twin"));
  EXPECT_EQ(spend("0.1"), 2);
}

TEST_F(Ledger, AnyDamageRefusesAndNeverResets) {
  const Amount one = Amount::parse("1");
  const Amount tenth = Amount::parse("0.1");
  ledger::charge(folder.path("book"), one, tenth, " two\nlines");
  ledger::charge(folder.path("book"), one, tenth, "");
  const std::string whole = folder.read("book");
  for (std::size_t i = 0; i < whole.size(); ++i) {
    std::string flipped = whole;
    flipped[i] ^= 1;
    for (const std::string& damaged : {whole.substr(0, i), flipped, whole + whole[i]}) {
      EXPECT_THROW(ledger::charge(folder.write("book", damaged), one, tenth, ""), BadInput);
      EXPECT_EQ(folder.read("book"), damaged);
    }
  }
}

TEST_F(Ledger, ConcurrentAndKilledQueriesNeverOverspend) {
  Random random(1);
  for (int round = 0; round < 10; ++round) {
    std::filesystem::remove(folder.path("book"));
    std::vector<pid_t> processes;
    processes.reserve(20);
    for (int i = 0; i < 20; ++i) processes.push_back(folder.start(command("0.1")));
    for (int i = 0; i < 7; ++i) {
      usleep(random.below(10000));
      kill(processes[19 - (2 * i)], SIGKILL);
    }
    std::size_t answered = 0;
    for (const pid_t process : processes) {
      const Outcome outcome = folder.wait(process);
      EXPECT_TRUE(outcome.status <= 1 || outcome.status == 128 + SIGKILL) << outcome.err;
      answered += contains(outcome.out, "value");
    }
    const auto book = ledger::read_ledger(folder.path("book"));
    EXPECT_EQ(book.entries.size(), 10);
    EXPECT_LE(answered, 10);
    EXPECT_GE(answered, 3);
  }
}

TEST_F(Ledger, VersionOneStillOpens) {
  std::filesystem::copy_file(source_dir() / "tests/fixtures/version-1.ledger", folder.path("book"));
  EXPECT_TRUE(contains(folder.leaklab({"ledger", "book", "--json"}).out,
                       R"({"budget": 1, "spent": 0.35, "remaining": 0.65, )"));
  EXPECT_EQ(spend("0.65"), 0);
  EXPECT_EQ(spend("0.01"), 1);
}

}  // namespace
}  // namespace leaklab::test
