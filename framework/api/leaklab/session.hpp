// The whole of leaklab as one object: a request goes in, and a typed result comes out.
#pragma once

#include <leaklab/apply.hpp>
#include <leaklab/assess.hpp>
#include <leaklab/audit.hpp>
#include <leaklab/catalog.hpp>
#include <leaklab/compare.hpp>
#include <leaklab/estimate.hpp>
#include <leaklab/plugin.hpp>
#include <leaklab/query.hpp>
#include <leaklab/release.hpp>
#include <leaklab/run.hpp>
#include <leaklab/scripts.hpp>

namespace leaklab {

// Where the code of plugins runs.
enum class ExecutorKind : std::uint8_t {
  in_process,  // quickest, but a plugin that crashes ends the program
  workers,     // in spawned processes, where a crash costs one cell or one job
  slurm        // likewise, and the cells of a run go to a job array
};

struct SessionOptions {
  ExecutorKind executor = ExecutorKind::in_process;
  std::optional<std::size_t> jobs{};                 // cores to use; all by default
  std::vector<std::filesystem::path> plugin_path{};  // searched before the bundled plugins
  // These two need workers. A cell or a job may take an hour by default, and loading a library or
  // trying a rule of `check_plugin` 300 s. 0 is no limit.
  std::optional<double> timeout{};
  std::size_t memory = 0;  // bytes that a worker may use
  Observer observer{};
  // The Python, with the package leaklab, of workers that run Python plugins. By default it is the
  // one that is installed beside the library, or else python3.
  std::filesystem::path python{};
  std::vector<std::filesystem::path> python_path{};  // where it looks for modules first
};

// A job throws BadInput if the request or a file must change, Skipped if a plugin does not apply,
// Cancelled if the observer says so, WorkerLost, and another std::exception for any other failure.
// Several threads may do jobs on one session at once.
class LEAKLAB_EXPORT Session {
 public:
  explicit Session(SessionOptions options = {});

  // Registers a plugin that has no file; it wins over any library, and runs in this process only.
  // Its stored cells are reused only if it has a `version`, which must change with its code.
  void add_plugin(const leaklab_plugin* plugin, const std::string& version = "");

  template <class Class>
  void add_plugin(Kind kind, const std::string& version = "") {
    add_plugin(describe<Class>(kind), version);
  }

  void add_plugin(const MadePlugin& plugin);

  // Registers a Python plugin that workers open from its `pickle`. It wins over any file.
  void add_script(const Script& script);

  // A table as the reader gives it, by the keys of docs/data-files.md. Times are in days.
  Data read(const Data& data, const Settings& reading = {}) const;

  Estimates estimate(const EstimateRequest& request) const;
  Estimates transfer(const TransferRequest& request) const;

  // If it is cancelled, the finished cells stay in the result file.
  RunOutcome run(const RunRequest& request) const;

  Comparison compare(Results results, const CompareRequest& request = {}) const;

  // A budget that is not met is no error, but a `refusal`.
  Release release(const ReleaseRequest& request) const;

  // A saved fit on rows that need no secret.
  Applied apply(const ApplyRequest& request) const;

  // Checks the request and the table's header, then charges the ledger, and only then reads rows.
  // So no refusal depends on them. Throws OverBudget.
  QueryResult query(const QueryRequest& request) const;
  QueryPlanResult query_plan(const QueryPlan& plan) const;

  // The same checks, but no row is read, and no ledger is made or changed.
  QueryPreview preview(const QueryRequest& request) const;
  QueryPreview preview_plan(const QueryPlan& plan) const;

  // From TOML. The file may leave the data and the epsilon to the caller.
  QueryPlan load_plan(const std::filesystem::path& file) const;

  Audit audit(const AuditRequest& request) const;

  // A risk that is found is no error.
  Assessment assess(const AssessRequest& request) const;

  // The library is opened in a worker only, whatever the executor.
  PluginCheck check_plugin(const CheckRequest& request) const;

  // A result file as it is stored; and several as one, in one unit and with their caveats.
  Results load(const std::filesystem::path& file) const;
  Results load_side_by_side(const std::vector<std::string>& files) const;

  // Writes the tidy table that `export_csv` prints as a Parquet file, as `write_file` would.
  void export_parquet(const Results& results, const std::filesystem::path& file) const;

  // Adds the files' cells to those in `out`, and gives their number. Refuses cells that conflict.
  std::size_t merge(const std::vector<std::string>& files, const std::filesystem::path& out) const;

  Ledger ledger(const std::filesystem::path& file) const;

  std::vector<PluginInfo> plugins() const;
  PluginInfo plugin(const std::string& path) const;  // such as "estimator/ksg"

  // Writes a project for a new plugin into `folder`, which must be absent or empty.
  void new_plugin(const std::string& kind, const std::string& name,
                  const std::filesystem::path& folder) const;
  void new_script(const std::string& kind, const std::string& name,
                  const std::filesystem::path& folder) const;  // the same in Python

  // Writes a file such as a report: whole or not at all, and never over a ledger, a fit or results.
  void write_file(const std::filesystem::path& file, std::string_view text) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace leaklab
