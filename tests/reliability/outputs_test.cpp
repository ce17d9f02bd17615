// What is stored stays: through damage, careless flags, and file systems without flock.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <array>
#include <csignal>
#include <thread>

#include "end_to_end/examples.hpp"
#include "store/store.hpp"

namespace leaklab::test {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// Runs `work` in a thread where those calls fail with `error`, as they do in all that it starts.
template <class Work>
void without(const std::vector<std::uint32_t>& calls, std::uint32_t error, const Work& work) {
  std::thread([&] {
    std::vector<sock_filter> rules{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
    for (const std::uint32_t call : calls) {
      rules.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
      rules.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error));
    }
    rules.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
    const sock_fprog filter{static_cast<unsigned short>(rules.size()), rules.data()};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
    ASSERT_TRUE(flock(STDIN_FILENO, LOCK_UN) != 0 && errno == static_cast<int>(error));
    work();
  }).join();
}

class Outputs : public testing::Test {
 protected:
  Outputs() {
    folder_.write("people.csv", people_csv(200));
    folder_.write("spec.toml", "repeats = 5\n" + people_source("['height']") +
                                   "[mechanism]\nuse = 'laplace'\nscale = 1\n"
                                   "[estimator]\nuse = 'moody'\nlog = 'log'\nunless = 'calm'\n");
  }

  pid_t start_query(const std::string& ledger) const {
    return folder_.start({leaklab_program(), "query", "people.csv", "--count", "--epsilon=1",
                          "--budget=5", "--ledger=" + ledger});
  }

  // Puts all five cells into the journal, as a killed run leaves them, and gives where each ends.
  std::vector<std::size_t> journal_a_run() const {
    EXPECT_TRUE(ended(folder_.leaklab(run_), 0));
    const Results results = host::load_results(folder_.path("out.h5"));
    fs::remove(folder_.path("out.h5"));
    host::Store store(folder_.path("out.h5"));
    store.begin(results.provenance, {}, {});
    std::vector<std::size_t> ends;
    for (const CellResult& cell : results.cells) {
      store.add(cell);
      ends.push_back(fs::file_size(folder_.path("out.h5.journal")));
    }
    return ends;
  }

  const Workspace folder_;
  const Words run_{"run", "spec.toml", "--out=out.h5"};
};

TEST_F(Outputs, ADamagedByteAnywhereInAJournalCostsOneRecordAndIsCounted) {
  const std::vector<std::size_t> ends = journal_a_run();
  const std::string whole = folder_.read("out.h5.journal");
  const std::size_t first_record = whole.find('\n') + 1;
  for (std::size_t at = 0; at < whole.size(); ++at) {
    if (at > ends[0] + 100 && at < ends[3]) continue;  // the middle records are alike
    std::string damaged = whole;
    damaged[at] ^= 0x40;
    folder_.write("out.h5.journal", damaged);
    std::string warning;
    const auto cells =
        host::read_journal(folder_.path("out.h5"), [&](const auto& text) { warning += text; });
    ASSERT_EQ(cells.size(), at < first_record ? 5 : 4) << at;
    ASSERT_EQ(contains(warning, "1 damaged record left out, 4 whole"), at >= first_record) << at;
  }
}

TEST_F(Outputs, EveryCommandThatReadsADamagedJournalSaysSo) {
  const std::vector<std::size_t> ends = journal_a_run();
  const std::string cell = folder_.exported("out.h5").back().at("cell");
  std::string journal = folder_.read("out.h5.journal");
  journal[ends[0] - 9] ^= 1;
  journal[ends[1] - 9] ^= 1;
  folder_.write("out.h5.journal", journal);
  const std::string warning = "2 damaged records left out, 3 whole records kept";
  for (const Words& command : {Words{"export", "out.h5"}, Words{"compare", "out.h5"},
                               Words{"report", "out.h5"}, Words{"merge", "out.h5", "--out=all.h5"},
                               Words{"release", "--from=out.h5", "--cell=" + cell, "--out=out.csv"},
                               Words{"run", "spec.toml", "--out=out.h5", "--dry-run"}}) {
    EXPECT_TRUE(contains(folder_.leaklab(command).err, warning)) << command[0];
  }
  EXPECT_TRUE(ended(folder_.leaklab(run_), 0, {warning, "3 already done, 2 to run"}));
  EXPECT_EQ(folder_.leaklab({"export", "out.h5"}).err, "");
}

TEST_F(Outputs, ASavedFitIsForItsOwnerAlone) {
  for (const std::string name : {"old.fit", "new.fit.partial", "linked.fit"}) {
    chmod(folder_.write(name, "readable").c_str(), 0666);
  }
  fs::create_symlink("linked.fit", folder_.path("link.fit"));
  for (const std::string name : {"old.fit", "new.fit", "link.fit", "old.fit"}) {
    ASSERT_TRUE(
        ended(folder_.leaklab({"release", "spec.toml", "--out=out.csv", "--save-fit", name}), 0));
    EXPECT_EQ(fs::status(folder_.path(name)).permissions(), fs::perms{0600}) << name;
  }
}

TEST_F(Outputs, NoFlagReplacesALedger) {
  ASSERT_TRUE(ended(folder_.leaklab(run_), 0));
  ASSERT_TRUE(ended(folder_.wait(start_query("spent.html")), 0));
  const std::string ledger = folder_.read("spent.html");
  fs::create_symlink("spent.html", folder_.path("link.html"));
  folder_.write("near.html.partial", ledger);
  for (const std::string name : {"spent.html", "link.html", "near.html"}) {
    for (const Words& command :
         {Words{"release", "spec.toml", "--out", name},
          Words{"release", "spec.toml", "--out=out.csv", "--save-fit", name},
          Words{"run", "spec.toml", "--out", name}, Words{"merge", "out.h5", "--out", name},
          Words{"report", "out.h5", "--out", name}}) {
      EXPECT_TRUE(ended(folder_.leaklab(command), 2, {"is a ledger"})) << command[0];
    }
  }
  EXPECT_TRUE(ended(folder_.leaklab({"run", "spec.toml", "--out=spent.h5", "--report"}), 2));
  EXPECT_EQ(folder_.read("spent.html"), ledger);
  EXPECT_EQ(folder_.read("near.html.partial"), ledger);
  EXPECT_FALSE(fs::exists(folder_.path("out.csv")));
}

TEST_F(Outputs, NoDescriptorLeadsAReleaseOntoItsOwnTable) {
  const std::string table = folder_.read("people.csv");
  for (const std::string output : {"/dev/fd/5 5>>people.csv", "/dev/stdout >>people.csv"}) {
    EXPECT_TRUE(ended(
        folder_.run({"bash", "-c", "\"$0\" release spec.toml --out " + output, leaklab_program()}),
        2, {"would replace"}));
    EXPECT_EQ(folder_.read("people.csv"), table);
  }
}

TEST_F(Outputs, AnInputMayBeADescriptorThatIsOpenForWritingToo) {
  EXPECT_TRUE(
      ended(folder_.run({"bash", "-c",
                         "\"$0\" mi /dev/fd/3 --a height --b group --estimator ksg 3<>people.csv",
                         leaklab_program()}),
            0));
}

TEST_F(Outputs, NoFileOfLeaklabIsReplacedByOneOfAnotherKind) {
  journal_a_run();
  ASSERT_TRUE(ended(folder_.leaklab({"release", "spec.toml", "--out=a.csv", "--save-fit=fit"}), 0));
  for (const std::string name : {"fit", "out.h5", "out.h5.journal"}) {
    const std::string before = folder_.read(name);
    EXPECT_TRUE(
        ended(folder_.leaklab({"release", "spec.toml", "--out", name}), 2, {"not replaced"}));
    EXPECT_EQ(folder_.read(name), before) << name;
  }
}

TEST_F(Outputs, WithoutFlockASecondRunIsRefusedAndAKilledOneResumes) {
  for (const std::uint32_t error : {ENOSYS, ENOLCK, 524}) {
    without({SYS_flock}, error, [&] {
      for (const char* name : {"log", "calm", "out.h5"}) fs::remove(folder_.path(name));
      Words hanging = run_;
      hanging.insert(hanging.begin(), leaklab_program());
      hanging.emplace_back("--set=estimator.mood=hang");
      const pid_t host = folder_.start(hanging);
      ASSERT_TRUE(eventually([&] { return lines_in(folder_.read("log")) > 0; }));
      EXPECT_TRUE(ended(folder_.leaklab(run_), 2, {"another run is writing"}));
      kill(host, SIGKILL);
      folder_.wait(host);
      folder_.write("calm", "");
      const Outcome resumed = folder_.run(hanging);
      EXPECT_TRUE(ended(resumed, 0));
      EXPECT_FALSE(contains(resumed.err, "cannot be locked"));
      EXPECT_TRUE(ended(folder_.leaklab({"merge", "out.h5", "--out=all.h5"}), 0, {"5 cells"}));
      for (const auto& entry : fs::directory_iterator(folder_.path())) {
        EXPECT_FALSE(entry.is_symlink()) << entry.path();
      }
    });
  }
}

TEST_F(Outputs, WithoutFlockQueriesAtOnceSpendExactlyTheBudget) {
  without({SYS_flock}, ENOSYS, [&] {
    std::array<pid_t, 16> queries{};
    for (pid_t& query : queries) query = start_query("ledger");
    std::map<int, int> statuses;
    for (const pid_t query : queries) ++statuses[folder_.wait(query).status];
    EXPECT_EQ(statuses, (std::map<int, int>{{0, 5}, {1, 11}}));
  });
}

TEST_F(Outputs, TheLockOfAnotherMachineStopsAQueryButOnlyWarnsARun) {
  for (const char* name : {"ledger.lock.held", "out.h5.journal.held"}) {
    fs::create_symlink("node7 boot/space 123 456", folder_.path(name));
  }
  EXPECT_TRUE(ended(folder_.wait(start_query("ledger")), 2, {"node7", "ledger.lock.held"}));
  EXPECT_TRUE(ended(folder_.leaklab(run_), 0, {"cannot be locked", "node7"}));
}

TEST_F(Outputs, WithNoLockAtAllARunWarnsAndALedgerIsRefused) {
  std::vector<std::uint32_t> calls{SYS_flock, SYS_symlinkat};
#ifdef SYS_symlink
  calls.push_back(SYS_symlink);
#endif
  without(calls, ENOSYS, [&] {
    EXPECT_TRUE(ended(folder_.leaklab(run_), 0, {"cannot be locked"}));
    const Outcome query = folder_.wait(start_query("ledger"));
    EXPECT_TRUE(ended(query, 2, {"cannot lock"}));
    EXPECT_EQ(query.out, "");
  });
}

}  // namespace
}  // namespace leaklab::test
