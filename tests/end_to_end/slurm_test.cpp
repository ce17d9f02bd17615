#include <unistd.h>

#include <csignal>

#include "end_to_end/examples.hpp"

namespace leaklab::test {
namespace {

namespace fs = std::filesystem;

// Six groups of two cells. The second cell of each hangs until the file "calm" appears.
const std::string spec =
    "repeats = 6\nsamples = 20\n[source]\nuse = 'gaussian'\n"
    "[estimator]\nuse = 'moody'\nlog = 'log'\nunless = 'calm'\nmood = ['fine', 'hang']\n"
    "[slurm]\ntime = '5'\ncomment = \"it's $(touch hacked)\"\ntasks = 50\n";

class Slurm : public testing::Test {
 protected:
  void SetUp() override {
    if (cluster("installed").status != 0) GTEST_SKIP() << "Slurm is not installed";
    ASSERT_TRUE(ended(cluster("start"), 0));
    setenv("SLURM_CONF", daemons_.path("slurm.conf").c_str(), 1);
    folder_.write("my 'spec'.toml", spec);
  }

  void TearDown() override { cluster("stop"); }

  Outcome cluster(const std::string& action) {
    return daemons_.run({source_dir() / "tests/slurm/cluster", action, daemons_.path()});
  }

  pid_t submit() {
    return folder_.start(
        {leaklab_program(), "run", "my 'spec'.toml", "--out", "out.h5", "--executor", "slurm"});
  }

  // The cluster allows three tasks; each has then finished a cell and hangs in the next.
  void wait_until_all_hang() {
    ASSERT_TRUE(eventually([&] { return lines_in(folder_.read("log")) >= 6; }));
  }

  std::string queue() { return folder_.run({"squeue", "--noheader", "--format=%i"}).out; }

  const Workspace daemons_;
  const Workspace folder_;
};

TEST_F(Slurm, ACancelledTaskIsResumedToTheValuesOfOneMachine) {
  const pid_t host = submit();
  wait_until_all_hang();
  const std::string tasks = queue();
  ASSERT_TRUE(ended(folder_.run({"scancel", tasks.substr(0, tasks.find('\n'))}), 0));
  ASSERT_TRUE(eventually([&] { return lines_in(queue()) == 2; }));
  folder_.write("calm", "");
  EXPECT_TRUE(ended(folder_.wait(host), 1, {"12 cells in 3 tasks", "cells did not finish"}));
  // Slurm signals a task's processes in any order, so the cell in hand is absent or failed.
  EXPECT_EQ(where(timeless(folder_), "status", "ok").size(), 9);

  folder_.write("log", "");
  EXPECT_TRUE(ended(folder_.wait(submit()), 0, {"3 cells in 2 tasks"}));
  EXPECT_EQ(lines_in(folder_.read("log")), 3);
  EXPECT_FALSE(fs::exists(folder_.path("out.h5.slurm")));
  EXPECT_FALSE(fs::exists(folder_.path("hacked")));

  ASSERT_TRUE(ended(folder_.leaklab({"run", "my 'spec'.toml", "--out", "local.h5"}), 0));
  EXPECT_EQ(timeless(folder_), timeless(folder_, "local.h5"));
}

TEST_F(Slurm, CtrlCCancelsTheJobAndKeepsFinishedCells) {
  const pid_t host = submit();
  wait_until_all_hang();
  kill(host, SIGINT);
  EXPECT_TRUE(ended(folder_.wait(host), 130));
  EXPECT_TRUE(eventually([&] { return queue().empty(); }));
  EXPECT_EQ(where(timeless(folder_), "status", "ok").size(), 3);
}

TEST_F(Slurm, ARunTakesUpTheJobOfOneThatWasKilled) {
  const pid_t host = submit();
  wait_until_all_hang();
  kill(host, SIGKILL);
  folder_.wait(host);
  const pid_t second = submit();
  folder_.write("calm", "");
  const Outcome outcome = folder_.wait(second);
  EXPECT_TRUE(ended(outcome, 0));
  EXPECT_FALSE(contains(outcome.err, "submitted"));
  EXPECT_EQ(lines_in(folder_.read("log")), 12);
}

TEST(SlurmOptions, AreCheckedBeforeAnyWork) {
  const Workspace folder;
  EXPECT_TRUE(
      ended(run_spec(folder, spec + "wrap = 'rm -r .'\n"), 2, {"spec.toml:10", "no key \"wrap\""}));
}

}  // namespace
}  // namespace leaklab::test
