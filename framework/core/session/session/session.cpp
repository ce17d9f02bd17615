#include <leaklab/session.hpp>

#include "containers/arrow_module.hpp"
#include "ledger/ledger.hpp"
#include "loader/library.hpp"
#include "query/job.hpp"
#include "release/release.hpp"
#include "results/columns.hpp"
#include "session/job.hpp"
#include "store/side_by_side.hpp"
#include "text/nearest.hpp"
#include "view/comparison.hpp"

namespace leaklab {

namespace fs = std::filesystem;
using host::Job;
using host::need;
using host::Task;

struct Session::State {
  SessionOptions options;
  std::vector<host::Plugin> registered;

  Job job(host::Tables tables = {}, const SpecInput* spec = nullptr) const {
    return {options, registered, std::move(tables), spec};
  }

  // For work that calls no plugin, and so needs no executor.
  host::Monitor monitor() const {
    return host::Monitor(options.observer, host::Monitor::Repeats::counted);
  }
};

Session::Session(SessionOptions options) {
  need(options.jobs.value_or(1) >= 1 && options.jobs.value_or(1) <= 4096,
       "‹jobs› must be from 1 to 4096");
  need(options.timeout.value_or(0) >= 0, "‹timeout› must be 0 or more seconds");
  need(options.executor != ExecutorKind::in_process ||
           (options.timeout.value_or(0) == 0 && options.memory == 0),
       "‹timeout› and ‹memory› need the ‹executor› workers; in this process, cancel through the "
       "observer");
  state_ = std::make_shared<const State>(State{std::move(options), {}});
}

void Session::add_plugin(const leaklab_plugin* plugin, const std::string& version) {
  State state = *state_;
  state.registered.push_back(host::plugin_from(plugin));
  state.registered.back().hash = version.empty() ? host::unknown_hash : host::digest(version);
  state_ = std::make_shared<const State>(std::move(state));
}

Estimates Session::estimate(const EstimateRequest& request) const {
  auto estimates = state_->job({{request.data.name(), request.data}})
                       .perform<Estimates>(Task::estimate, request);
  estimates.request.data = request.data;
  return estimates;
}

Estimates Session::transfer(const TransferRequest& request) const {
  need(!request.from.empty() && !request.to.empty(), "‹from› and ‹to› each need a column");
  need(request.history >= 1, "‹history› must be at least 1");
  need(request.lag >= 1 && request.lag <= 1'000'000'000, "‹lag› must be from 1 to 1000000000");
  return estimate({.data = request.data,
                   .a = request.from,
                   .b = request.to,
                   .given = request.given,
                   .estimator = request.estimator,
                   .settings = request.settings,
                   .overrides = request.overrides,
                   .permutations = request.permutations,
                   .seed = request.seed,
                   .unit = request.unit,
                   .reading = request.reading,
                   .group = request.group,
                   .serial = true,
                   .lag = static_cast<std::int64_t>(request.lag),
                   .history = request.history});
}

RunOutcome Session::run(const RunRequest& request) const {
  Job job = state_->job(request.spec.tables, &request.spec);
  RunOutcome outcome = host::run_spec(request, job.means());
  outcome.warnings = job.monitor().warnings();
  return outcome;
}

Comparison Session::compare(Results results, const CompareRequest& request) const {
  return host::compare(std::move(results), request);
}

Release Session::release(const ReleaseRequest& request) const {
  Job job = state_->job(request.spec.tables);
  const auto folder = fs::current_path();
  ReleaseRequest resolved = request;  // in a worker, /dev/stdout and the like lead elsewhere
  for (auto* output : {&resolved.out, &resolved.save_fit}) {
    const fs::path file = output->value_or("");
    if (fs::is_regular_file(file) && fs::canonical(file) != folder / file)
      *output = fs::canonical(file);
  }
  auto made = job.perform<Release>(Task::release, resolved);
  made.file = request.out.value_or("");
  need(fs::current_path() == folder || (!request.out && !request.save_fit),
       "the working folder changed meanwhile; nothing was written");
  host::write_release(request, made);
  return made;
}

QueryResult Session::query(const QueryRequest& request) const {
  host::Monitor monitor = state_->monitor();
  QueryResult result = query::ask(request, monitor);
  result.warnings = monitor.warnings();
  return result;
}

QueryPlanResult Session::query_plan(const QueryPlan& plan) const {
  host::Monitor monitor = state_->monitor();
  QueryPlanResult result = query::ask(plan, monitor);
  result.warnings = monitor.warnings();
  return result;
}

QueryPreview Session::preview(const QueryRequest& request) const { return query::preview(request); }

QueryPreview Session::preview_plan(const QueryPlan& plan) const { return query::preview(plan); }

QueryPlan Session::load_plan(const fs::path& file) const { return query::load_plan(file); }

Audit Session::audit(const AuditRequest& request) const {
  AuditRequest named = request;
  host::Tables tables;
  for (Data& sample : named.samples) {
    sample = sample.named("sample " + std::to_string(tables.size() + 1));
    tables.emplace(sample.name(), sample);
  }
  return state_->job(tables).perform<Audit>(Task::audit, named);
}

PluginCheck Session::check_plugin(const CheckRequest& request) const {
  SessionOptions options = state_->options;
  options.executor = ExecutorKind::workers;
  options.timeout = options.timeout.value_or(300);
  Job job(options, state_->registered);
  return conformance::check_plugin(request.library, job.monitor(), [&](std::size_t rule) {
    return job.perform<std::optional<std::string>>(Task::rule, std::pair(request, rule));
  });
}

Results Session::load(const fs::path& file) const {
  host::Monitor monitor = state_->monitor();
  Results results = host::load_results(file, monitor.warner());
  for (const auto& caveat :
       host::absence_caveats(host::absent_cells({&results, 1}), results.cells.size())) {
    monitor.warn(results.caveats.emplace_back(caveat));
  }
  return results;
}

Results Session::load_side_by_side(const std::vector<std::string>& files) const {
  return host::load_side_by_side(files, state_->monitor().warner());
}

std::size_t Session::merge(const std::vector<std::string>& files, const fs::path& out) const {
  need(!files.empty() && !out.empty(), "merging needs files, and a name for ‹out›");
  host::Monitor monitor = state_->monitor();
  return host::merge_files(files, out, monitor);
}

Ledger Session::ledger(const fs::path& file) const { return ledger::read_ledger(file); }

std::vector<PluginInfo> Session::plugins() const {
  Job job = state_->job();
  host::Catalog& catalog = job.means().host.catalog();
  std::vector<PluginInfo> all;
  for (const Kind kind : host::all_kinds) {
    for (const std::string& name : catalog.names(kind)) {
      if (const PluginInfo* found = catalog.find(kind, name)) all.push_back(*found);
    }
  }
  return all;
}

PluginInfo Session::plugin(const std::string& path) const {
  Job job = state_->job();
  host::Catalog& catalog = job.means().host.catalog();
  std::vector<std::string> paths;
  for (const Kind kind : host::all_kinds) {
    for (const std::string& name : catalog.names(kind)) {
      if (paths.emplace_back(host::kind_name(kind) + "/" + name) == path)
        return catalog.get(kind, name);
    }
  }
  throw BadInput("there is no plugin \"" + path + "\"; " + host::nearest_of(path, paths));
}

void Session::new_plugin(const std::string& kind, const std::string& name,
                         const fs::path& folder) const {
  conformance::scaffold(kind, name, folder);
}

void Session::export_parquet(const Results& results, const fs::path& file) const {
  write_file(file, tables::parquet_file(host::tidy_table(results), file.string()));
}

void Session::write_file(const fs::path& file, std::string_view text) const {
  std::error_code left_to_the_writing;
  fs::create_directories(file.parent_path(), left_to_the_writing);
  host::replace_file(file, text);
}

}  // namespace leaklab
