#include "runner/run.hpp"

#include <iostream>
#include <iterator>
#include <sstream>
#include <unordered_set>

#include "shell/command.hpp"
#include "cluster/executor.hpp"
#include "report/report.hpp"
#include "spec/preview.hpp"
#include "store/side_by_side.hpp"
#include "view/assurance.hpp"
#include "view/comparison.hpp"

namespace leaklab::cli {
namespace {

using namespace host;

constexpr std::size_t most_jobs = 4096;
constexpr std::size_t most_printed_rows = 200;
constexpr std::size_t most_compared_points = 20'000;

Shard parse_shard(const std::string& text) {
  const std::size_t slash = text.find('/');
  Shard shard;
  try {
    read_into(text.substr(0, slash), shard.index);
    read_into(slash == std::string::npos ? "" : text.substr(slash + 1), shard.count);
    if (shard.index >= 1 && shard.index <= shard.count) return shard;
  } catch (const BadInput&) {  // NOLINT(bugprone-empty-catch): one message serves all faults
  }
  throw BadInput("--shard must be I/N with I from 1 to N, not \"" + text + "\"");
}

std::size_t parse_bytes(const std::string& text) {
  const std::size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto number = as_number(text.substr(0, end));
  const std::size_t power =
      end == text.size()
          ? 1
          : std::string_view("KMGT").find(static_cast<char>(std::toupper(text[end])));
  const std::string rest = text.substr(std::min(end + 1, text.size()));
  if (!number || power == std::string_view::npos ||
      !(rest.empty() || rest == "B" || rest == "iB")) {
    throw BadInput("--memory must be a size such as 500M or 4G, not \"" + text + "\"");
  }
  return static_cast<std::size_t>(
      std::min(std::ldexp(*number, 10 * static_cast<int>(power + 1)), 1e18));
}

bool refused(const CellResult* cell) {
  return cell->tuned && cell->tuned->verdict == Verdict::not_met;
}

void print_comparison(const CellList& cells, std::size_t repeats,
                      const std::filesystem::path& out) {
  if (cells.size() / repeats > most_compared_points) {
    std::cout << cells.size() << " cells are too many to show here; see `compare` or `export` on "
              << out.string() << '\n';
    return;
  }
  std::vector<Table> tables = comparison_tables(cells, {});
  for (Table& table : tables) {
    if (table.rows.size() <= most_printed_rows) continue;
    table.notes.insert(table.notes.begin(),
                       "and " + std::to_string(table.rows.size() - most_printed_rows) +
                           " more rows, which `compare` shows");
    table.rows.resize(most_printed_rows);
  }
  print_tables(tables, std::cout);
}

class RunCommand : public Command {
 public:
  std::string summary() const override {
    return "Run the missing cells of a spec, and print the comparison";
  }

  void declare(Options& options) override {
    options.positional("SPEC", spec_file_, "The experiment, a TOML file").required();
    options.value("out", "FILE", out_, "The result file; results/NAME.h5 by default");
    options.value("jobs", "N", jobs_, "Cores to use; all by default");
    options.value("set", "KEY=VALUE", spec_options_.overrides,
                  "Change the spec: seed=2, mechanism.scale=[1,2], estimator.LABEL.k=5");
    options.flag("report", report_, "Also write an HTML report beside the results");
    options.flag("dry-run", dry_run_, "Check the spec and count the cells, but run none");
    options.value("timeout", "S", timeout_, "Seconds a cell may take; 3600 by default, 0 for any");
    options.value("memory", "SIZE", memory_, "Memory a cell may use, such as 500M or 4G");
    options.value("shard", "I/N", shard_, "Run the Ith of N parts, to be joined by `merge`");
    options.choice("executor", {"local", "slurm"}, executor_, "Where cells run; local by default");
    options.value("only", "FILE", only_, "Run only the cells that this file lists, one a line");
    options.flag("allow-commands", spec_options_.allow_commands,
                 "Let the spec run the programs that it names");
  }

  int run(Session& session) override {
    const RunOptions options = run_options();
    const Spec spec =
        read_spec(spec_file_, session.host.catalog(), spec_options_, [&](const Spec& ends) {
          if (only_) return;  // the listed cells may use none of the ends
          Run trial(ends, session.host, {options.jobs, options.limits, Shard{}, options.here});
          trial.check(trial.missing([](const std::string&) { return nullptr; }));
        });
    const std::filesystem::path out = out_.value_or(default_out(spec, options.shard));
    check_slurm_options(spec);
    const auto page = std::filesystem::path(out).replace_extension(".html");
    if (report_ && page == out)
      throw BadInput("--report would replace the results " + out.string());
    if (report_) require_plotting();
    Run run(spec, session.host, options);
    const Interruption interruption;
    if (dry_run_) return report_plan(run, out);

    Store store(out);
    auto missing = run.missing([&](const auto& id) { return store.find(id); });
    const std::size_t unlisted = drop_unlisted(run, missing);
    run.check(missing);
    std::size_t unfinished = 0;
    if (Interruption::signal() == 0) {
      std::cerr << plan_line(run, missing.size(), unlisted, out);
      run.begin(store);
      if (executor_ == "local") run.compute(missing, store);
      if (executor_ == "slurm")
        unfinished = compute_on_slurm(run, store, out, task_command(session));
    }
    if (Interruption::signal() != 0) {
      std::cerr << "stopped; the finished cells are kept, and the same command resumes\n";
      return 128 + Interruption::signal();
    }
    const CellList cells = store.cells();
    const auto caveats = absence_caveats(run.ids().size() - cells.size(), cells.size());
    if (!caveats.empty()) print_tables({caveat_table(caveats), {}}, std::cout);
    print_comparison(cells, spec.repeats, out);
    const Fields provenance = run.provenance().fields();
    if (report_) {
      write_report(cells, provenance, caveats, page);
      std::cerr << "report: " << page.string() << '\n';
    }
    const std::string& notice = field(provenance, "notice");
    if (!notice.empty()) std::cerr << notice << '\n';
    const bool failed = unfinished > 0 || std::ranges::any_of(cells, &CellResult::failed);
    return failed || std::ranges::any_of(cells, &refused) ? exit_failed : exit_done;
  }

 private:
  RunOptions run_options() const {
    if (jobs_ < 1 || jobs_ > most_jobs) {
      throw BadInput("--jobs must be from 1 to " + std::to_string(most_jobs));
    }
    if (only_ && executor_ == "slurm") throw BadInput("--only goes with the local executor");
    if (timeout_ < 0) throw BadInput("--timeout must be 0 or more seconds");
    return {jobs_,
            {timeout_, memory_ ? parse_bytes(*memory_) : 0},
            shard_ ? parse_shard(*shard_) : Shard{},
            executor_ == "local"};
  }

  // Gives how many were dropped.
  std::size_t drop_unlisted(const Run& run, std::vector<std::size_t>& cells) const {
    if (!only_) return 0;
    std::istringstream lines(read_file(*only_));
    const std::unordered_set<std::string> ids(std::istream_iterator<std::string>(lines), {});
    return std::erase_if(cells, [&](std::size_t cell) { return !ids.contains(run.ids()[cell]); });
  }

  // How a task on a cluster runs this spec.
  std::vector<std::string> task_command(const Session& session) const {
    std::vector<std::string> words{program_file(), "run", spec_file_,
                                   "--timeout=" + std::to_string(timeout_)};
    if (memory_) words.push_back("--memory=" + *memory_);
    if (spec_options_.allow_commands) words.emplace_back("--allow-commands");
    for (const std::string& change : spec_options_.overrides) words.push_back("--set=" + change);
    for (const auto& folder : session.plugin_folders)
      words.push_back("--plugin-path=" + folder.string());
    return words;
  }

  std::string default_out(const Spec& spec, const Shard& shard) const {
    const std::string part =
        shard_ ? ".shard-" + std::to_string(shard.index) + "-of-" + std::to_string(shard.count)
               : "";
    return "results/" + spec.name + part + ".h5";
  }

  static std::string plan_line(const Run& run, std::size_t missing, std::size_t unlisted,
                               const std::filesystem::path& out) {
    return out.string() + ": " + std::to_string(run.size()) + " cells, " +
           std::to_string(run.size() - missing - unlisted) + " already done, " +
           std::to_string(missing) + " to run" +
           (unlisted > 0 ? ", " + std::to_string(unlisted) + " not listed\n" : "\n");
  }

  int report_plan(Run& run, const std::filesystem::path& out) const {
    const Results stored = std::filesystem::exists(out) ? load_results(out) : Results{};
    std::unordered_map<std::string, const CellResult*> by_id;
    for (const auto* cells : {&stored.retired, &stored.cells}) {
      for (const CellResult& cell : *cells) by_id[cell.id] = &cell;
    }
    auto missing = run.missing([&](const std::string& id) { return by_id[id]; });
    const std::size_t unlisted = drop_unlisted(run, missing);
    const std::vector<std::string> failures = run.check(missing);
    if (Interruption::signal() != 0) return 128 + Interruption::signal();
    for (const std::string& failure : failures) std::cerr << "failed: " << failure << '\n';
    std::cout << plan_line(run, missing.size(), unlisted, out);
    return failures.empty() ? exit_done : exit_failed;
  }

  std::string spec_file_;
  SpecOptions spec_options_;
  std::optional<std::string> out_;
  std::optional<std::string> shard_;
  std::optional<std::string> memory_;
  std::optional<std::string> only_;
  std::string executor_ = "local";
  std::size_t jobs_ = available_cores();
  double timeout_ = 3600;
  bool dry_run_ = false;
  bool report_ = false;
};

}  // namespace

std::unique_ptr<Command> make_run_command() { return std::make_unique<RunCommand>(); }

}  // namespace leaklab::cli
