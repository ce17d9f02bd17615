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

  pid_t submit(std::vector<std::string> variables = {}) {
    variables.insert(variables.begin(), "env");
    variables.insert(variables.end(), {leaklab_program(), "run", "my 'spec'.toml", "--out",
                                       "out.h5", "--executor", "slurm"});
    return folder_.start(variables);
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

TEST_F(Slurm, VariablesOfSlurmsCommandsNeitherHideTheJobNorKeepItAlive) {
  const pid_t host =
      submit({"SQUEUE_PARTITION=other", "SQUEUE_ACCOUNT=none", "SQUEUE_FORMAT2=jobid",
              "SCANCEL_PARTITION=other", "SCANCEL_STATE=PENDING", "SBATCH_WAIT=1"});
  wait_until_all_hang();
  ASSERT_TRUE(eventually([&] { return timeless(folder_).size() == 3; }));
  kill(host, SIGINT);
  EXPECT_TRUE(ended(folder_.wait(host), 130));
  EXPECT_TRUE(eventually([&] { return queue().empty(); }));
}

TEST_F(Slurm, AnExclusiveTaskUsesItsWholeNodeAndRequeueCanBeForbidden) {
  folder_.write("my 'spec'.toml", spec + "exclusive = true\nrequeue = false\nat_once = 1\n");
  const pid_t host = submit({"SBATCH_REQUEUE=1", "SLURM_CPUS_PER_TASK=1"});
  // The first task has four cells, and one worker would hang in the second.
  EXPECT_TRUE(eventually([&] { return lines_in(folder_.read("log")) == 4; }));
  const std::string job = folder_.run({"scontrol", "show", "job"}).out;
  EXPECT_TRUE(contains(job, "Requeue=0") && !contains(job, "Requeue=1")) << job;
  folder_.write("calm", "");
  EXPECT_TRUE(ended(folder_.wait(host), 0));
}

TEST_F(Slurm, CellsOfATaskThatReadAnotherTableAreLeftOut) {
  folder_.write("people.csv", people_csv(50));
  folder_.write("my 'spec'.toml", people_source("['height']") +
                                      "[estimator]\nuse = 'moody'\n[slurm]\nbegin = 'now+3600'\n");
  const pid_t host = submit();
  ASSERT_TRUE(eventually([&] { return !queue().empty(); }));
  folder_.write("people.csv", people_csv(50, 2));
  const std::string job = queue().substr(0, queue().find('_'));
  ASSERT_TRUE(ended(folder_.run({"scontrol", "update", "JobId=" + job, "StartTime=now"}), 0));
  EXPECT_TRUE(ended(folder_.wait(host), 1, {"other input files"}));
  EXPECT_TRUE(timeless(folder_).empty());
}

// Several clusters need an accounting database, so scripts stand in for Slurm here. The job waits
// on the cluster "far" until it is cancelled there.
TEST(SlurmClusters, AJobIsFollowedAndCancelledOnTheClusterThatSbatchNames) {
  const Workspace folder;
  const std::string on_far = "case \"$*\" in *--clusters=far\\ *) ";
  for (const auto& [name, body] : std::map<std::string, std::string>{
           {"scontrol", "true"},
           {"sbatch", "echo \"$*\" >> submitted; echo '7;far'"},
           {"squeue",
            on_far +
                "echo 'CLUSTER: far'; echo >> asked; test -e cancelled || echo PENDING;; esac"},
           {"scancel", on_far + "touch cancelled;; esac"}}) {
    fs::permissions(folder.write("bin/" + name, "#!/bin/sh\n" + body + "\n"), fs::perms::owner_all);
  }
  folder.write("spec.toml", spec);
  const auto start = [&](const std::string& clusters) {
    return folder.start({"env", "PATH=" + folder.path("bin").string() + ":/usr/bin:/bin",
                         "SBATCH_CLUSTERS=" + clusters, leaklab_program(), "run", "spec.toml",
                         "--executor=slurm"});
  };
  const auto stop = [&](pid_t host, int signal) {
    folder.write("asked", "");
    EXPECT_TRUE(eventually([&] { return lines_in(folder.read("asked")) >= 2; }));
    kill(host, signal);
    return folder.wait(host);
  };
  EXPECT_TRUE(ended(stop(start("near,far"), SIGKILL), 137, {"job 7 on far"}));
  EXPECT_TRUE(ended(stop(start(""), SIGINT), 130, {"waiting for the job of an earlier run"}));
  EXPECT_TRUE(fs::exists(folder.path("cancelled")));
  EXPECT_EQ(lines_in(folder.read("submitted")), 1);
  EXPECT_TRUE(contains(folder.read("submitted"), "--clusters=near,far"));
  EXPECT_TRUE(ended(folder.wait(start("")), 1, {"12 cells did not finish"}));
}

TEST(SlurmOptions, AreCheckedBeforeAnyWork) {
  const Workspace folder;
  EXPECT_TRUE(
      ended(run_spec(folder, spec + "wrap = 'rm -r .'\n"), 2, {"spec.toml:10", "no key \"wrap\""}));
  EXPECT_TRUE(ended(run_spec(folder, spec + "mem = true\n"), 2, {"\"mem\"", "needs a value"}));
}

}  // namespace
}  // namespace leaklab::test
