// A cell is stored under the hashes of what it really used.
#include <fstream>

#include "end_to_end/examples.hpp"
#include "store/store.hpp"

namespace leaklab::test {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

const std::string waiting = "[mechanism]\nuse = 'unruly'\nmood = 'hang'\n";
const std::string distortion = "[measure]\nuse = 'distortion'\n";
const std::string moody = "[estimator]\nuse = 'moody'\n";

// The second source reads the table again, after the first cell has waited.
const std::string two_sources =
    "[source]\nuse = 'table'\npath = 'people.csv'\nsecret = ['group']\n"
    "data = [['height'], ['noise']]\n" +
    waiting + moody;

class Provenance : public testing::Test {
 protected:
  Provenance() { folder_.write("people.csv", people_csv(50)); }

  // Makes the change while the first call of the mechanism waits.
  template <class Change>
  Outcome with_change(Words words, const Change& change) const {
    fs::remove(folder_.path("calm"));
    folder_.write("hanging", "");
    words.insert(words.begin(), leaklab_program());
    const pid_t host = folder_.start(words);
    EXPECT_TRUE(eventually([&] { return lines_in(folder_.read("hanging")) > 0; }));
    change();
    folder_.write("calm", "");
    return folder_.wait(host);
  }

  template <class Change>
  Outcome run_with_change(const std::string& spec, const Change& change) const {
    folder_.write("spec.toml", spec);
    fs::remove(folder_.path("out.h5"));
    return with_change({"run", "spec.toml", "--out=out.h5", "--jobs=1", "--plugin-path=."}, change);
  }

  Outcome rerun(const std::string& out = "out.h5", const std::string& plugins = ".") const {
    return folder_.leaklab({"run", "spec.toml", "--out=" + out, "--plugin-path=" + plugins});
  }

  void expect_values_of_a_clean_run() const {
    ASSERT_TRUE(ended(rerun(), 0));
    ASSERT_TRUE(ended(rerun("clean.h5"), 0));
    EXPECT_EQ(timeless(folder_), timeless(folder_, "clean.h5"));
  }

  std::string library(const std::string& name) const {
    return host::read_file(test_plugin_dir() / (name + ".so"));
  }

  void move(const std::string& from, const std::string& to) const {
    fs::rename(folder_.path(from), folder_.path(to));
  }

  const Workspace folder_;
};

TEST_F(Provenance, ATableThatIsWrittenOverAndRestoredLeavesNoCellOfOtherData) {
  const auto time = fs::last_write_time(folder_.path("people.csv"));
  const Outcome outcome = run_with_change(two_sources, [&] {
    folder_.write("people.csv", people_csv(50, 2));
    fs::last_write_time(folder_.path("people.csv"), time);
  });
  EXPECT_TRUE(ended(outcome, 1, {"people.csv changed during the run"}));
  folder_.write("people.csv", people_csv(50));
  expect_values_of_a_clean_run();
}

TEST_F(Provenance, NorDoesALinkThatIsTurnedToAnotherTable) {
  move("people.csv", "first.csv");
  folder_.write("second.csv", people_csv(50, 2));
  const auto link_to = [&](const std::string& name) {
    fs::remove(folder_.path("people.csv"));
    fs::create_symlink(name, folder_.path("people.csv"));
  };
  link_to("first.csv");
  EXPECT_TRUE(ended(run_with_change(two_sources, [&] { link_to("second.csv"); }), 1));
  link_to("first.csv");
  expect_values_of_a_clean_run();
}

TEST_F(Provenance, ACellIsComputedAgainIfItsTableWasAnotherForAMoment) {
  const Outcome outcome = run_with_change(two_sources, [&] {
    folder_.write("people.csv", people_csv(50, 2));
    folder_.write("people.csv", people_csv(50));
  });
  EXPECT_TRUE(ended(outcome, 0));
  EXPECT_EQ(lines_in(folder_.read("hanging")), 3);
  EXPECT_TRUE(ended(rerun(), 0, {"2 already done"}));
}

TEST_F(Provenance, ACellThatReadAnotherFileOfAPluginIsNotReused) {
  folder_.write("shift", "1");
  const std::string spec = people_source("['height']") + waiting + "shift = 'shift'\n" + distortion;
  const auto error = [&] {
    return column_of(where(timeless(folder_), "metric", "mean_squared"), "value").at(0);
  };
  EXPECT_TRUE(ended(run_with_change(spec, [&] { folder_.write("shift", "3"); }), 0,
                    {"shift changed during the run"}));
  EXPECT_NEAR(error(), 9, 1e-9);
  folder_.write("shift", "1");
  EXPECT_TRUE(ended(rerun(), 0, {"1 to run"}));
  EXPECT_NEAR(error(), 1, 1e-9);
}

TEST_F(Provenance, AReleaseOfACellIsRefusedIfItsTableChangesMeanwhile) {
  ASSERT_TRUE(ended(run_with_change(people_source("['height']") + waiting + distortion, [] {}), 0));
  const Outcome outcome = with_change({"release", "--from=out.h5", "--out=out.csv",
                                       "--cell=" + folder_.exported("out.h5").at(0).at("cell")},
                                      [&] { folder_.write("people.csv", people_csv(50, 2)); });
  EXPECT_TRUE(ended(outcome, 2, {"changed meanwhile"}));
  EXPECT_FALSE(fs::exists(folder_.path("out.csv")));
}

TEST_F(Provenance, TheLibraryThatRanIsHashedAndNotOneThatWasSkipped) {
  folder_.write("spec.toml", people_source("['height']") + moody);
  folder_.write("first/estimator-moody.so", "no library");
  const auto run = [&] {
    return folder_.leaklab({"run", "spec.toml", "--plugin-path=first", "--plugin-path=second"});
  };
  folder_.write("second/estimator-moody.so", library("estimator-moody"));
  EXPECT_TRUE(ended(run(), 0, {"skipped", "1 to run"}));
  folder_.write("first/estimator-moody.so", "still none");
  EXPECT_TRUE(ended(run(), 0, {"0 to run"}));
  folder_.write("second/estimator-moody.so", library("estimator-moody") + "rebuilt");
  EXPECT_TRUE(ended(run(), 0, {"1 to run"}));
}

// `auto` asks for `ksg` in a worker, so the run itself has not opened either library.
TEST_F(Provenance, SoIsOneThatOnlyAnotherPluginAsksFor) {
  folder_.write("spec.toml",
                "samples = 200\n[source]\nuse = 'gaussian'\n[estimator]\nuse = 'auto'");
  const std::string ksg = host::read_file(build_dir() / "lib/leaklab/plugins/estimator-ksg.so");
  folder_.write("first/estimator-ksg.so", "no library");
  const auto run = [&] {
    return folder_.leaklab({"run", "spec.toml", "--plugin-path=first", "--plugin-path=second"});
  };
  folder_.write("second/estimator-ksg.so", ksg);
  EXPECT_TRUE(ended(run(), 0, {"skipped", "1 to run"}));
  EXPECT_TRUE(ended(run(), 0, {"0 to run"}));
  folder_.write("second/estimator-ksg.so", ksg + "rebuilt");
  EXPECT_TRUE(ended(run(), 0, {"1 to run"}));
}

TEST_F(Provenance, SoIsALibraryThatAPluginLinks) {
  const std::string linked = "linked/liblinked-library";
  folder_.write("spec.toml", people_source("['height']") + "[estimator]\nuse = 'linking'");
  folder_.write("estimator-linking.so", library("estimator-linking"));
  folder_.write(linked + ".so", library(linked));
  EXPECT_TRUE(ended(rerun(), 0, {"1 to run"}));
  EXPECT_TRUE(ended(rerun("out.h5", test_plugin_dir()), 0, {"0 to run"}));
  folder_.write(linked + ".so", library(linked) + "rebuilt");
  EXPECT_TRUE(ended(rerun(), 0, {"1 to run"}));
}

TEST_F(Provenance, ALibraryThatIsReplacedAfterLoadingLendsNoHashToTheCodeThatRuns) {
  const std::string name = "estimator-moody.so";
  folder_.write(name, library("estimator-moody"));
  folder_.write("new", library("estimator-moody") + "rebuilt");
  ASSERT_TRUE(ended(run_with_change(two_sources, [&] { move("new", name); }), 0));
  fs::copy(folder_.path("out.h5"), folder_.path("copy.h5"));
  EXPECT_TRUE(ended(rerun("copy.h5", test_plugin_dir()), 0, {"0 to run"}));
  EXPECT_TRUE(ended(rerun(), 0, {"2 to run"}));
}

TEST_F(Provenance, CellsOfALibraryThatIsWrittenOverWhileItRunsAreNotReused) {
  const std::string file = folder_.write("estimator-moody.so", library("estimator-moody"));
  ASSERT_TRUE(
      ended(run_with_change(two_sources, [&] { std::ofstream(file, std::ios::app) << "x"; }), 0));
  EXPECT_TRUE(ended(rerun("out.h5", test_plugin_dir()), 0, {"2 to run"}));
}

TEST_F(Provenance, ARebuiltProgramOfTheSameVersionReusesNoCell) {
  folder_.write("spec.toml", people_source("['height']") + moody);
  const fs::path bundled = "lib/leaklab/plugins";
  const fs::path prefix = fs::path(leaklab_program()).parent_path().parent_path();
  const fs::path library = copy_program(prefix, folder_.path());
  fs::create_symlink(prefix / bundled, folder_.path(bundled));
  ASSERT_TRUE(ended(rerun(), 0, {"1 to run"}));
  const Words copy{"bin/leaklab", "run", "spec.toml", "--out=out.h5"};
  EXPECT_TRUE(ended(folder_.run(copy), 0, {"0 to run"}));
  // As the linker does for any other code, give it another build id: 20 bytes in a note of type 3.
  std::string bytes = host::read_file(library);
  const std::string note("\x14\0\0\0\3\0\0\0GNU\0", 12);
  bytes.at(bytes.find(note) + note.size()) ^= 1;
  folder_.write(library, bytes);
  EXPECT_TRUE(ended(folder_.run(copy), 0, {"1 to run"}));
}

// Version 1 recorded no hash of the program, so nothing vouches for its cells.
TEST_F(Provenance, CellsOfVersionOneAreComputedAgainAndTheOthersAreKept) {
  fs::copy(source_dir() / "tests/fixtures/version-1.h5", folder_.path("out.h5"));
  const Results before = host::load_results(folder_.path("out.h5"));
  folder_.write("spec.toml",
                "samples = 100\n[source]\nuse = 'gaussian'\n"
                "[mechanism]\nuse = 'laplace'\nscale = [0.5, 1]\n" +
                    distortion);
  EXPECT_TRUE(ended(rerun(), 0, {"0 already done, 2 to run"}));
  EXPECT_TRUE(ended(rerun(), 0, {"2 already done"}));
  const Results after = host::load_results(folder_.path("out.h5"));
  EXPECT_EQ(after.retired.size(), before.cells.size() + before.retired.size() - 2);
}

TEST_F(Provenance, AProgramThatIsFoundOnThePathIsHashed) {
  folder_.write(
      "specs/spec.toml",
      "samples = 20\n[source]\nuse = 'gaussian'\n[estimator]\nuse = 'command'\nprogram = ['mine']");
  folder_.write("first/mine", "not executable, and so passed over");
  const auto run_printing = [&](const std::string& value, const std::string& program) {
    fs::permissions(folder_.write("second/mine", "#!/bin/sh\necho " + value), fs::perms::owner_all);
    return folder_.run({"env", "PATH=first:second", leaklab_program(), "run", "specs/spec.toml",
                        "--out=out.h5", "--allow-commands",
                        "--set=estimator.program=['" + program + "']"});
  };
  for (const std::string program : {"mine", "second/mine"}) {
    EXPECT_TRUE(ended(run_printing("0.25", program), 0, {"1 to run"}));
    EXPECT_TRUE(ended(run_printing("0.25", program), 0, {"0 to run"}));
    EXPECT_TRUE(ended(run_printing("0.75", program), 0, {"1 to run"}));
    EXPECT_EQ(folder_.exported("out.h5").at(0).at("value"), "0.75");
  }
}

TEST_F(Provenance, AStaleCellThatIsNotListedIsNotCountedAsDone) {
  const std::string spec = "repeats = 3\n" + people_source("['height']") + moody;
  ASSERT_TRUE(ended(run_spec(folder_, spec), 0));
  folder_.write("list", folder_.exported("out.h5").at(0).at("cell"));
  folder_.write("people.csv", people_csv(50, 2));
  for (const Words& more : {Words{"--only=list", "--dry-run"}, Words{"--only=list"}}) {
    EXPECT_TRUE(ended(run_spec(folder_, spec, more), 0,
                      {"3 cells, 0 already done, 1 to run, 2 not listed"}));
  }
}

// The middle of the sweep of `shift` names no file, which only expanding the grid would show.
TEST(LargeGrids, AreRefusedBeforeTheyAreExpanded) {
  const Workspace folder;
  folder.write("people.csv", people_csv(50));
  folder.write("a", "1");
  folder.write("z", "2");
  const std::string rest = "[mechanism]\nuse = 'unruly'\nshift = ['a', 'absent', 'z']\n" + moody;
  const std::string normal = "[source]\nuse = 'gaussian'\n";
  const std::string rho = "rho = { from = 0.1, to = 0.9, steps = 5000 }\n";
  const std::string samples = "samples = { from = 10, to = 1e9, steps = 5000 }\n";
  EXPECT_TRUE(ended(run_spec(folder, normal + rho + rest), 2, {"there is no file"}));
  for (const std::string& head :
       {"samples = 1e9\n" + normal + "dim = 100\n" + rho,
        "samples = [10, 1e9, 20]\n" + normal + "dim = [1, 100, 2]\n" + rho,
        samples + normal + "dim = 100\n"}) {
    EXPECT_TRUE(ended(run_spec(folder, head + rest), 2, {"spec.toml:2", "over the limit"}));
  }
  EXPECT_TRUE(ended(run_spec(folder, samples + people_source("['height']") + rest), 2,
                    {"spec.toml:2", "50"}));
  folder.write("spec.toml", "repeats = 5000\n" + people_source("['height']") + rest);
  EXPECT_TRUE(ended(folder.leaklab({"release", "spec.toml", "--out=out.csv"}), 2, {"no sweep"}));
}

TEST(Samples, ThatNoMemoryHoldsAreRefusedBeforeAnyCell) {
  const Workspace folder;
  const std::string spec =
      "samples = [10, 1e9]\n[source]\nuse = 'gaussian'\ndim = 100\n" + moody + "log = 'log'\n";
  for (const Words& more : {Words{}, Words{"--dry-run"}}) {
    EXPECT_TRUE(ended(run_spec(folder, spec, more), 2,
                      {"spec.toml:2", "1000000000 samples of 200 columns need 1525879 MiB"}));
  }
  EXPECT_FALSE(fs::exists(folder.path("log")));
  // A node may have more memory than the machine that submits.
  EXPECT_TRUE(ended(run_spec(folder, spec, {"--dry-run", "--executor=slurm"}), 0));
}

}  // namespace
}  // namespace leaklab::test
