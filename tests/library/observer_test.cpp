// Progress, cancellation and warnings; and that a program's process is left as it was.
#include <poll.h>
#include <pthread.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>

#include "library/people.hpp"

namespace leaklab::test {
namespace {

using Observed = OnEachExecutor;
INSTANTIATE_TEST_SUITE_P(Library, Observed, both_executors());

using Work = std::function<void(const Session&)>;

const std::string tuned =
    "mechanism = { use = 'gaussian', tune = { parameter = 'sigma', max_leakage = 0.02 } }\n";

// Long jobs, each with a stage that it must show.
std::vector<std::pair<std::string, Work>> long_jobs(const Workspace& folder) {
  return {
      {"estimates",
       [](const Session& session) {
         session.estimate({.data = people(2000),
                           .a = {"height"},
                           .b = {"noise"},
                           .estimator = "ksg",
                           .permutations = 1'000'000});
       }},
      {"tuning",
       [&](const Session& session) {
         session.release({spec_on(people(50'000), tuned), folder.path("out.csv")});
       }},
      {"tuning",
       [](const Session& session) {
         session.run({spec_on(people(50'000), tuned + "estimator = { use = 'ksg' }")});
       }},
      {"pairs of inputs",
       [](const Session& session) {
         session.audit(
             {.mechanism = "laplace", .settings = {{"scale", 1}}, .claim = 1, .draws = 1'000'000});
       }},
      {"rules", [](const Session& session) {
         session.check_plugin({build_dir() / LEAKLAB_PLUGIN_FOLDER / "estimator-auto.so"});
       }}};
}

TEST_P(Observed, EveryLongJobShowsItsStageAndStopsWhenAsked) {
  for (const auto& job : long_jobs(folder_)) {
    bool shown = false;
    const auto look = [&](const Progress& progress) {
      shown = shown || contains(progress.stage + progress.within, job.first);
    };
    EXPECT_THROW(job.second(session({.progress = look, .cancelled = [&] { return shown; }})),
                 Cancelled)
        << job.first;
    EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1) << "a worker is left";
  }
  EXPECT_FALSE(std::filesystem::exists(folder_.path("out.csv")));
}

TEST_P(Observed, ACancelledRunKeepsItsFinishedCellsAndResumes) {
  const RunRequest request{{.text = "repeats = 40\nsamples = 20\nsource = { use = 'gaussian' "
                                    "}\nestimator = { use = 'moody', pause = 0.02 }"},
                           folder_.path("out.h5")};
  Progress last;
  const auto look = [&](const Progress& progress) { last = progress; };
  EXPECT_THROW(
      session({.progress = look, .cancelled = [&] { return last.done >= 3; }}).run(request),
      Cancelled);
  const std::size_t kept = session().load(folder_.path("out.h5")).cells.size();
  EXPECT_GE(kept, 3);
  const RunOutcome resumed = session({look}).run(request);
  EXPECT_TRUE(resumed.succeeded);
  EXPECT_EQ(resumed.plan.to_run, 40 - kept);
  EXPECT_EQ(std::tuple(last.stage, last.done, last.total, last.fraction),
            std::tuple("cells", 40 - kept, 40 - kept, 1));
}

TEST_P(Observed, AWarningThatRepeatsIsCounted) {
  const Data same =
      Data().add("group", std::vector<std::string>(50, "a")).add(people(50).columns()[1]);
  Messages heard;
  const auto hear = [&](const Message& message) {
    if (contains(message.text, "does not vary")) heard.push_back(message);
  };
  const RunOutcome outcome =
      session({.message = hear}).run({spec_on(same, "repeats = 7\nestimator = { use = 'moody' }")});
  ASSERT_EQ(heard.size(), 2);
  EXPECT_EQ(heard[0].count, 1);
  EXPECT_EQ(heard[1].count, 7);
  const auto kept = std::ranges::find(outcome.warnings, heard[0].text, &Message::text);
  ASSERT_NE(kept, outcome.warnings.end());
  EXPECT_EQ(kept->count, 7);
}

std::vector<void (*)(int)> signal_handlers() {
  std::vector<void (*)(int)> handlers;
  for (int number = 1; number < 32; ++number) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    handlers.push_back(action.sa_handler);
  }
  return handlers;
}

TEST_P(Observed, TheProcessIsLeftAsItWas) {
  static std::atomic<int> forks = 0;
  pthread_atfork([] { ++forks; }, nullptr, nullptr);
  const int forks_before = forks;
  const auto handlers = signal_handlers();
  std::size_t changes = 0;
  const Session quiet =
      session({[&](const Progress&) { changes += signal_handlers() != handlers ? 1 : 0; }});
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  const SpecInput spec = spec_on(
      people(500),
      "mechanism = { use = 'laplace', scale = 1 }\nestimator = { use = 'moody', mood = 'throw' }");
  EXPECT_FALSE(quiet.run({spec, folder_.path("out.h5")}).succeeded);
  quiet.release(
      {.spec = spec, .out = folder_.path("out.csv"), .save_fit = folder_.path("out.fit")});
  quiet.query({.data = people(10),
               .epsilon = 1,
               .ledger = folder_.path("ledger"),
               .budget = 1,
               .multiline = true});
  quiet.check_plugin({test_plugin_dir() / "mechanism-unruly.so"});
  EXPECT_THROW(quiet.load(folder_.write("damaged.h5", folder_.read("out.h5").substr(0, 900))),
               BadInput);
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(forks, forks_before);
  EXPECT_EQ(changes, 0);
  EXPECT_EQ(signal_handlers(), handlers);
}

TEST(Library, AWorkerKeepsNoPipeOfItsCallerOpen) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  bool closed = false;
  const auto look = [&](const Progress& progress) {
    if (progress.done == 0 || ends[1] < 0) return;
    close(std::exchange(ends[1], -1));
    pollfd reading{ends[0], POLLIN, 0};
    closed = poll(&reading, 1, 0) == 1;
  };
  Session({.executor = ExecutorKind::workers, .observer = {look}})
      .run({spec_on(people(50), "estimator = { use = 'ksg' }")});
  EXPECT_TRUE(closed);
}

TEST(Library, WithWorkersACrashIsAnErrorAndNoPluginEntersTheProcess) {
  const auto mapped = [] {
    std::string maps;
    std::getline(std::ifstream("/proc/self/maps"), maps, '\0');
    return contains(maps, "estimator-moody.so");
  };
  const bool before = mapped();  // by another test in this process
  const Session session({.executor = ExecutorKind::workers, .plugin_path = {test_plugin_dir()}});
  const RunOutcome outcome =
      session.run({spec_on(people(50), "estimator = { use = 'moody', mood = ['crash', 'fine'] }")});
  EXPECT_TRUE(outcome.results.cells.at(0).failed());
  EXPECT_FALSE(outcome.results.cells.at(1).failed());
  const std::string error = error_of<WorkerLost>([&] {
    session.estimate({.data = people(50),
                      .a = {"height"},
                      .b = {"noise"},
                      .estimator = "moody",
                      .settings = {{"mood", "crash"}}});
  });
  EXPECT_TRUE(contains(error, "a plugin crashed")) << error;
  EXPECT_EQ(mapped(), before);
}

}  // namespace
}  // namespace leaklab::test
