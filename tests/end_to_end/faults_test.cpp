#include <sys/resource.h>
#include <unistd.h>
#include <leaklab/random.hpp>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <sstream>

#include "end_to_end/examples.hpp"

namespace leaklab::test {
namespace {

namespace fs = std::filesystem;

std::string moody(int repeats, const std::string& settings) {
  return "repeats = " + std::to_string(repeats) +
         "\nsamples = 20\n[source]\nuse = 'gaussian'\n[estimator]\nuse = 'moody'\nlog = 'log'\n" +
         settings + "\n";
}

pid_t start_run(const Workspace& folder, const std::string& spec) {
  folder.write("spec.toml", spec);
  return folder.start({leaklab_program(), "run", "spec.toml", "--out", "out.h5", "--jobs", "2"});
}

// The processes that have begun the first `count` estimates.
std::vector<pid_t> wait_for_estimates(const Workspace& folder, std::size_t count) {
  EXPECT_TRUE(eventually([&] { return lines_in(folder.read("log")) >= count; }));
  std::vector<pid_t> processes;
  std::istringstream log(folder.read("log"));
  for (pid_t process = 0; log >> process;) processes.push_back(process);
  return processes;
}

bool gone(pid_t process) {
  std::string state;
  std::ifstream facts("/proc/" + std::to_string(process) + "/stat");
  facts >> state >> state >> state;
  return !facts || state == "Z";
}

TEST(Faults, APluginThatMisbehavesCostsItsOneCell) {
  const Workspace folder;
  const std::string spec = moody(
      1, "unless = 'calm'\nmood = ['throw', 'crash', 'fine', 'exit', 'hang', 'hoard', 'print']");
  const Outcome outcome =
      run_spec(folder, spec, {"--timeout", "3", "--memory", "150M", "--jobs", "2"});
  EXPECT_TRUE(ended(outcome, 1, {"chatter"}));
  EXPECT_FALSE(contains(outcome.out, "chatter"));
  const auto rows = timeless(folder);
  EXPECT_EQ(where(rows, "status", "ok").size(), 2);
  for (const auto& [mood, part] : {std::pair{"throw", "in a bad mood"},
                                   {"exit", "status 3"},
                                   {"crash", "a plugin"},
                                   {"hang", "timed out after 3 s; `timeout` allows more"},
                                   {"hoard", "memory"}}) {
    const Row row = where(rows, "method.mood", mood).at(0);
    EXPECT_EQ(row.at("status"), "failed");
    EXPECT_TRUE(contains(row.at("message"), part)) << row.at("message");
  }
  folder.write("calm", "");
  EXPECT_TRUE(ended(run_spec(folder, spec), 0, {"2 already done, 5 to run"}));
}

TEST(Faults, NanIsAFailureNotANumber) {
  const Workspace folder;
  EXPECT_TRUE(ended(run_spec(folder, moody(1, "mood = 'nan'")), 1, {"not finite"}));
  EXPECT_EQ(timeless(folder).at(0).at("value"), "");
}

TEST(Faults, LibrariesThatAreNoPluginsAreSkippedWithAWarning) {
  const Workspace folder;
  folder.write("junk/text.so", "no library");
  EXPECT_TRUE(ended(
      run_spec(folder, moody(1, ""),
               {"--plugin-path", build_dir() / "unusable-libraries", "--plugin-path", "junk"}),
      0, {"ABI version 99", "does not export", "does not load"}));
}

TEST(Faults, AfterAKillTheFileOpensAndOnlyMissingCellsRun) {
  const Workspace folder;
  const std::string spec = moody(40, "pause = 0.02");
  const pid_t host = start_run(folder, spec);
  const auto workers = wait_for_estimates(folder, 10);
  kill(host, SIGKILL);
  folder.wait(host);
  for (const pid_t worker : workers) EXPECT_TRUE(eventually([&] { return gone(worker); }));
  EXPECT_TRUE(ended(folder.run({h5dump_program(), "-H", "out.h5"}), 0, {"metrics"}));
  const std::size_t kept = folder.exported("out.h5").size();
  EXPECT_GE(kept + 2, lines_in(folder.read("log")));  // each worker loses the cell in its hands
  folder.write("log", "");
  ASSERT_TRUE(ended(run_spec(folder, spec), 0));
  EXPECT_EQ(lines_in(folder.read("log")), 40 - kept);
  EXPECT_FALSE(fs::exists(folder.path("out.h5.journal")));
}

TEST(Faults, RunsKilledAtRandomMomentsResumeToTheSameValues) {
  const std::string spec = moody(30, "pause = 0.002");
  const Workspace unbroken;
  ASSERT_TRUE(ended(run_spec(unbroken, spec), 0));
  const auto expected = timeless(unbroken);
  Random random(1);
  for (int trial = 0; trial < 100; ++trial) {
    const Workspace folder;
    const pid_t host = start_run(folder, spec);
    // Counting cells, not time, spreads the kills over start, work and the last write at any load.
    wait_for_estimates(folder, std::clamp<int>(static_cast<int>(random.below(50)) - 10, 0, 30));
    usleep(random.below(15000));
    kill(host, SIGKILL);
    folder.wait(host);
    // A worker that was just being started holds the lock for a moment longer.
    ASSERT_TRUE(eventually([&] { return !contains(run_spec(folder, spec).err, "another run"); }));
    ASSERT_EQ(timeless(folder), expected) << "trial " << trial;
  }
}

TEST(Faults, AKilledWorkerCostsOneCell) {
  const Workspace folder;
  const pid_t host = start_run(folder, moody(1, "mood = ['hang', 'fine']\npause = 0"));
  const auto workers = wait_for_estimates(folder, 2);
  ASSERT_TRUE(eventually([&] { return folder.exported("out.h5").size() == 1; }));
  for (const pid_t worker : workers) kill(worker, SIGKILL);
  EXPECT_TRUE(ended(folder.wait(host), 1, {"was killed"}));
  EXPECT_EQ(where(timeless(folder), "status", "ok").size(), 1);
}

TEST(Faults, StoppingKeepsFinishedCellsAndLeavesNoProcess) {
  for (const int number : {SIGINT, SIGTERM, SIGKILL}) {
    const Workspace folder;
    const pid_t host = start_run(folder, moody(1, "mood = ['fine', 'spawn', 'hang']"));
    const auto processes = wait_for_estimates(folder, 3);
    kill(host, number);
    EXPECT_EQ(folder.wait(host).status, 128 + number);
    for (const pid_t process : processes) EXPECT_TRUE(eventually([&] { return gone(process); }));
    EXPECT_EQ(timeless(folder).size(), 1);
  }
}

TEST(Faults, ASecondRunOnOneFileIsRefused) {
  const Workspace folder;
  const std::string spec = moody(1, "mood = 'hang'");
  const pid_t host = start_run(folder, spec);
  wait_for_estimates(folder, 1);
  EXPECT_TRUE(ended(run_spec(folder, spec), 2, {"another run is writing"}));
  kill(host, SIGINT);
  EXPECT_TRUE(ended(folder.wait(host), 130, {"resumes"}));
}

TEST(Faults, ForeignAndTruncatedFilesAreLeftAsTheyAre) {
  const Workspace folder;
  ASSERT_TRUE(ended(run_spec(folder, moody(3, "")), 0));
  const std::string whole = folder.read("out.h5");
  for (const std::string& bytes :
       {whole.substr(0, whole.size() / 2), std::string("notes"), std::string()}) {
    folder.write("out.h5", bytes);
    EXPECT_TRUE(ended(run_spec(folder, moody(4, "")), 2, {"out.h5 is no whole"}));
    EXPECT_TRUE(ended(folder.leaklab({"compare", "out.h5"}), 2));
    EXPECT_EQ(folder.read("out.h5"), bytes);
  }
}

// A limit on file size fails a write just as a full disk does.
TEST(Faults, AFullDiskLosesNoFinishedCell) {
  const Workspace folder;
  ASSERT_TRUE(ended(run_spec(folder, moody(3, "")), 0));
  const auto before = timeless(folder);
  rlimit normal{};
  getrlimit(RLIMIT_FSIZE, &normal);
  const rlimit small{fs::file_size(folder.path("out.h5")) + 4096, normal.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  const Outcome outcome = run_spec(folder, moody(2000, ""));
  setrlimit(RLIMIT_FSIZE, &normal);
  EXPECT_TRUE(ended(outcome, 1, {"cannot write"}));
  const auto kept = timeless(folder);
  EXPECT_GT(kept.size(), before.size());
  EXPECT_TRUE(std::equal(before.begin(), before.end(), kept.begin()));
  EXPECT_TRUE(
      ended(run_spec(folder, moody(2000, "")), 0, {std::to_string(kept.size()) + " already done"}));
}

TEST(Faults, AFolderThatCannotBeWrittenIsRefusedBeforeAnyCell) {
  const Workspace folder;
  folder.write("spec.toml", moody(1, ""));
  // Unlike a folder's permissions, this one stops root too.
  EXPECT_TRUE(
      ended(folder.leaklab({"run", "spec.toml", "--out", "/proc/out.h5"}), 2, {"cannot write"}));
  EXPECT_FALSE(fs::exists(folder.path("log")));
}

}  // namespace
}  // namespace leaklab::test
