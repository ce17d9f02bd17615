// Every command survives its plugins.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <sstream>

#include "end_to_end/examples.hpp"
#include "system/files.hpp"

namespace leaklab::test {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

const std::vector<std::pair<std::string, std::string>> moods{{"exit", "exited with status 0"},
                                                             {"vanish", "exited with status 0"},
                                                             {"crash", "a plugin crashed"},
                                                             {"pipe", "pipe"},
                                                             {"hang", "timed out after 1 s"}};

std::string state_of(pid_t process) {
  std::string state;
  std::ifstream("/proc/" + std::to_string(process) + "/stat") >> state >> state >> state;
  return state;
}

class Supervision : public testing::Test {
 protected:
  Supervision() {
    folder_.write("people.csv", people_csv(200));
    folder_.write("spec.toml", people_source("['height']") +
                                   "[mechanism]\nuse = 'unruly'\n[measure]\nuse = 'distortion'\n");
  }

  pid_t start(Words words, const std::string& mood, const std::string& variable = "UNUSED") const {
    words.insert(words.begin(), {"env", variable + "=" + mood, leaklab_program()});
    if (mood == "hang") words.emplace_back("--timeout=1");
    return folder_.start(words);
  }

  void expect_nothing_left() const {
    std::istringstream hanging(folder_.read("hanging"));
    for (std::string process; hanging >> process;) {
      EXPECT_TRUE(eventually([&] {
        std::string state;
        std::ifstream("/proc/" + process + "/stat") >> state >> state >> state;
        return state.empty() || state == "Z";
      }));
    }
    for (const auto& entry : fs::directory_iterator(folder_.path())) {
      EXPECT_FALSE(entry.path().filename().string().starts_with("out.")) << entry.path();
    }
  }

  const Workspace folder_;
};

TEST_F(Supervision, APluginThatExitsCrashesOrHangsEndsEachCommandWithStatusOne) {
  for (const auto& [mood, message] : moods) {
    const std::string set = "--set=mechanism.mood=" + mood;
    for (const Words& command :
         {Words{"release", "spec.toml", "--out=out.csv", "--save-fit=out.fit", set},
          Words{"audit", "unruly", "--claim=1", "--set=mood=" + mood},
          Words{"run", "spec.toml", "--dry-run", set, "--set=mechanism.early=true"}}) {
      const Outcome outcome = folder_.wait(start(command, mood));
      EXPECT_TRUE(ended(outcome, 1, {message})) << command[0];
      expect_nothing_left();
    }
  }
}

TEST_F(Supervision, MiSurvivesItsEstimator) {
  for (const auto& [mood, message] : {std::pair<std::string, std::string>{"exit", "status 3"},
                                      {"crash", "a plugin crashed"},
                                      {"hang", "timed out"}}) {
    const Outcome outcome = folder_.wait(start(
        {"mi", "people.csv", "--each", "--b=group", "--estimator=moody", "--set=mood=" + mood},
        mood));
    EXPECT_TRUE(ended(outcome, 1, {message}));
    EXPECT_EQ(outcome.out, "");
  }
}

TEST_F(Supervision, SoDoesALibraryThatDoesSoWhileItIsLoaded) {
  for (const auto& [mood, message] : moods) {
    for (const Words& command :
         {Words{"run", "spec.toml", "--out=out.h5"}, Words{"release", "spec.toml", "--out=out.csv"},
          Words{"plugins", "show", "mechanism/unruly"},
          Words{"plugins", "check", test_plugin_dir() / "mechanism-unruly.so"}}) {
      const Outcome outcome = folder_.wait(start(command, mood, "UNRULY_LOADING"));
      EXPECT_TRUE(ended(outcome, 1, {message})) << command[0];
      expect_nothing_left();
    }
  }
  EXPECT_TRUE(ended(folder_.wait(start({"plugins", "list"}, "exit", "UNRULY_LOADING")), 1,
                    {"while loading", "mechanism-unruly.so"}));
}

TEST_F(Supervision, SoDoesALibraryInTheBundledFolder) {
  const fs::path bundled = folder_.path("copy") / LEAKLAB_PLUGIN_FOLDER;
  const fs::path program = folder_.path("copy/bin/leaklab");
  fs::create_directories(bundled);
  copy_program(build_dir(), folder_.path("copy"));
  fs::copy(test_plugin_dir() / "mechanism-unruly.so", bundled);
  fs::copy(build_dir() / LEAKLAB_PLUGIN_FOLDER / "source-table.so", bundled);
  for (const std::string mood : {"vanish", "crash"}) {
    for (Words words : {Words{"run", "spec.toml"}, Words{"plugins", "list"}}) {
      words.insert(words.begin(),
                   {"env", "LEAKLAB_PLUGIN_PATH=", "UNRULY_LOADING=" + mood, program});
      EXPECT_TRUE(ended(folder_.run(words), 1, {"while loading", "mechanism-unruly.so"}));
    }
  }
}

TEST_F(Supervision, AReaderThatLeavesEndsACommandQuietly) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  close(ends[0]);
  const Outcome outcome =
      folder_.run({"bash", "-c", "exec \"$@\" >&" + std::to_string(ends[1]), "bash", "env",
                   "--default-signal=PIPE", leaklab_program(), "mi", "people.csv", "--a=height",
                   "--b=noise", "--estimator=gaussian"});
  close(ends[1]);
  EXPECT_TRUE(ended(outcome, 128 + SIGPIPE));
  EXPECT_FALSE(contains(outcome.err, "error")) << outcome.err;
}

TEST_F(Supervision, APluginThatChangesTheWorkingFolderMovesNoOutput) {
  fs::create_directory(folder_.path("elsewhere"));
  const Words release{"release", "spec.toml", "--out=out.csv", "--save-fit=out.fit",
                      "--set=mechanism.mood=wander"};
  EXPECT_TRUE(ended(folder_.leaklab(release), 0));
  EXPECT_TRUE(ended(
      folder_.wait(start({"run", "spec.toml", "--out=out.h5"}, "wander", "UNRULY_LOADING")), 0));
  for (const char* name : {"out.csv", "out.fit", "out.h5"})
    EXPECT_TRUE(fs::exists(folder_.path(name))) << name;
  EXPECT_TRUE(fs::is_empty(folder_.path("elsewhere")));
}

TEST_F(Supervision, ALibrarysDestructorCannotChangeTheStatus) {
  const Words failing{"run", "spec.toml", "--set=mechanism.mood=crash"};
  EXPECT_TRUE(ended(folder_.wait(start(failing, "vanish", "UNRULY_UNLOADING")), 1));
  EXPECT_TRUE(ended(folder_.wait(start({"run", "spec.toml"}, "crash", "UNRULY_UNLOADING")), 0));
}

TEST_F(Supervision, AReleaseThatIsStoppedLeavesNoFileAndNoProcess) {
  for (const int number : {SIGINT, SIGTERM, SIGKILL}) {
    folder_.write("hanging", "");
    const pid_t host =
        start({"release", "spec.toml", "--out=out.csv", "--set=mechanism.mood=hang"}, "");
    ASSERT_TRUE(eventually([&] { return lines_in(folder_.read("hanging")) == 1; }));
    kill(host, number);
    EXPECT_EQ(folder_.wait(host).status, 128 + number);
    expect_nothing_left();
  }
}

TEST_F(Supervision, AnInputThatAStopCutsShortGivesNoResult) {
  ASSERT_EQ(mkfifo(folder_.path("pipe").c_str(), 0600), 0);
  for (const Words& command :
       {Words{"mi", "pipe", "--a=height", "--b=noise", "--estimator=gaussian"},
        Words{"query", "pipe", "--count", "--epsilon=1"}}) {
    const pid_t host = start(command, "");
    std::ofstream writer(folder_.path("pipe"));
    writer << people_csv(50) << std::flush;
    kill(host, SIGINT);
    writer.close();
    const Outcome outcome = folder_.wait(host);
    EXPECT_EQ(outcome.status, 128 + SIGINT);
    EXPECT_EQ(outcome.out, "");
  }
}

TEST_F(Supervision, AQueryThatIsStoppedWhileItWaitsForTheLedgerIsNotCharged) {
  const int lock = open(folder_.write("book.lock", "").c_str(), O_RDWR | O_CLOEXEC);
  ASSERT_EQ(flock(lock, LOCK_EX), 0);
  const pid_t host =
      start({"query", "people.csv", "--count", "--epsilon=1", "--ledger=book", "--budget=1"}, "");
  ASSERT_TRUE(eventually([&] {
    std::error_code gone;
    return std::ranges::any_of(
        fs::directory_iterator("/proc/" + std::to_string(host) + "/fd"), [&](const auto& open) {
          return fs::read_symlink(open, gone).filename() == "book.lock" &&
                 !contains(host::read_file("/proc/" + std::to_string(host) + "/comm"), "test");
        });
  }));
  kill(host, SIGTERM);
  close(lock);
  EXPECT_EQ(folder_.wait(host).status, 128 + SIGTERM);
  EXPECT_FALSE(fs::exists(folder_.path("book")));
}

TEST_F(Supervision, CtrlZPausesTheWorkerToo) {
  const pid_t host =
      start({"release", "spec.toml", "--out=out.csv", "--set=mechanism.mood=hang"}, "");
  ASSERT_TRUE(eventually([&] { return lines_in(folder_.read("hanging")) == 1; }));
  const pid_t worker = std::stoi(folder_.read("hanging"));
  kill(host, SIGTSTP);
  EXPECT_TRUE(eventually([&] { return state_of(host) == "T" && state_of(worker) == "T"; }));
  kill(host, SIGCONT);
  EXPECT_TRUE(eventually([&] { return state_of(worker) != "T"; }));
  kill(host, SIGTSTP);
  EXPECT_TRUE(eventually([&] { return state_of(host) == "T"; }));
  kill(host, SIGKILL);
  folder_.wait(host);
  expect_nothing_left();
}

TEST_F(Supervision, ARunNeedsNoStandardStreams) {
  EXPECT_EQ(folder_
                .run({"bash", "-c", "exec \"$@\" <&- >&- 2>&-", "bash", leaklab_program(), "run",
                      "spec.toml", "--out=out.h5"})
                .status,
            1);  // it cannot print
  EXPECT_EQ(folder_.exported("out.h5").at(0).at("status"), "ok");
}

TEST_F(Supervision, AUsersBackticksAreNoFlags) {
  EXPECT_TRUE(ended(folder_.leaklab({"query", "people.csv", "--count", "--epsilon=1", "--by=job",
                                     "--groups=`json`,`a = { b }`"}),
                    0, {"`json`", "`a = { b }`"}));
}

// The fit is written but not yet in its place, while the table waits for a reader of its pipe.
TEST_F(Supervision, AFileThatIsHalfWrittenIsRemovedWhenItsWriterIsStopped) {
  ASSERT_EQ(mkfifo(folder_.path("pipe").c_str(), 0600), 0);
  folder_.write("spec.toml",
                people_source("['height']") + "[mechanism]\nuse = 'laplace'\nscale = 1");
  for (const int number : {SIGINT, SIGTERM}) {
    const pid_t host = start({"release", "spec.toml", "--out=pipe", "--save-fit=out.fit"}, "");
    ASSERT_TRUE(eventually([&] { return !folder_.read("out.fit.partial").empty(); }));
    ASSERT_TRUE(eventually([&] { return state_of(host) == "S"; }));
    kill(host, number);
    EXPECT_EQ(folder_.wait(host).status, 128 + number);
    expect_nothing_left();
  }
}

}  // namespace
}  // namespace leaklab::test
