#include <leaklab/session.hpp>

#include "apply/apply.hpp"
#include "containers/arrow_module.hpp"
#include "ledger/ledger.hpp"
#include "loader/library.hpp"
#include "query/job.hpp"
#include "release/release.hpp"
#include "results/columns.hpp"
#include "session/job.hpp"
#include "store/side_by_side.hpp"
#include "system/surroundings.hpp"
#include "tables/read_table.hpp"
#include "text/nearest.hpp"
#include "view/comparison.hpp"

namespace leaklab {

namespace fs = std::filesystem;
using host::Job;
using host::need;
using host::Task;

struct Session::State {
  SessionOptions options;
  host::Registered registered;

  Job job(host::Tables tables = {}, bool runs_python_files = true,
          const SpecInput* spec = nullptr) const {
    return {options, registered, std::move(tables), spec, runs_python_files};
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
  host::Plugin& added = state.registered.plugins.emplace_back(host::plugin_from(plugin));
  added.hash = version.empty() ? host::unknown_hash : host::digest(version);
  state_ = std::make_shared<const State>(std::move(state));
}

void Session::add_plugin(const MadePlugin& plugin) {
  State state = *state_;
  state.registered.plugins.push_back(host::plugin_from(plugin));
  state_ = std::make_shared<const State>(std::move(state));
}

void Session::add_script(const Script& script) {
  need(!script.name.empty() && !script.pickle.empty(), "a script needs a ‹name› and a ‹pickle›");
  State state = *state_;
  state.registered.scripts.push_back(script);
  state_ = std::make_shared<const State>(std::move(state));
}

Data Session::read(const Data& data, const Settings& reading) const {
  host::Monitor monitor = state_->monitor();
  Recorder reports = monitor.recorder();
  Context context(nullptr, reports, Random(1), 1);
  tables::TableOptions options = tables::table_options_from(Value::table(reading));
  if (!Value::table(reading).find("missing")) {
    options.missing = tables::Missing::pass;
  }
  const Frame table = tables::read_table(data, options, context);
  for (const std::string& warning : reports.warnings) monitor.warn(warning);
  std::vector<Data::Column> columns = Data(table).columns();
  for (Data::Column& column : columns)
    std::ranges::replace(column.texts, std::string(LEAKLAB_GAP), "");
  return Data(std::move(columns));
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
  need(request.lags.empty() || request.lag == 1, "give ‹lag› or ‹lags›, not both");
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
                   .lag = !request.lags.empty() ? 0 : static_cast<std::int64_t>(request.lag),
                   .history = request.history,
                   .lags = request.lags});
}

RunOutcome Session::run(const RunRequest& request) const {
  Job job = state_->job(request.spec.tables, request.spec.allow_commands, &request.spec);
  RunOutcome outcome = host::run_spec(request, job.means());
  outcome.warnings = job.monitor().warnings();
  return outcome;
}

Comparison Session::compare(Results results, const CompareRequest& request) const {
  return host::compare(std::move(results), request);
}

Release Session::release(const ReleaseRequest& request) const {
  Job job = state_->job(request.spec.tables, request.spec.allow_commands);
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

Applied Session::apply(const ApplyRequest& request) const {
  Job job = state_->job({{request.data.name(), request.data}}, request.allow_commands);
  ApplyRequest resolved = request;
  if (request.out) resolved.out = fs::weakly_canonical(fs::absolute(*request.out));
  auto made = job.perform<Applied>(Task::apply, resolved);
  made.file = request.out.value_or("");
  if (resolved.out) host::write_applied(*resolved.out, made);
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

Assessment Session::assess(const AssessRequest& request) const {
  AssessRequest named = request;
  host::Tables tables;
  const auto lend = [&](Data& table, const std::string& role) {
    table = table.named("the " + role);
    tables.emplace(table.name(), table);
  };
  lend(named.original, "original");
  lend(named.released, "release");
  if (named.control) lend(*named.control, "control");
  return state_->job(tables).perform<Assessment>(Task::assess, named);
}

PluginCheck Session::check_plugin(const CheckRequest& request) const {
  SessionOptions options = state_->options;
  options.executor = ExecutorKind::workers;
  options.timeout = options.timeout.value_or(300);
  const auto origins = conformance::origins_of(request, state_->registered.scripts);
  PluginCheck all{request.library.empty() ? fs::path(request.name) : request.library};
  for (const host::Origin& origin : origins) {
    Job job(options, state_->registered);
    PluginCheck one = conformance::check_plugin(job.monitor(), [&](std::size_t rule) {
      return job.perform<std::optional<std::string>>(Task::rule, std::tuple(request, origin, rule));
    });
    for (PluginCheck::Rule& rule : one.rules) {
      if (origins.size() > 1) rule.name.insert(0, origin.name + ": ");
      all.rules.push_back(std::move(rule));
    }
    all.complete = all.complete && one.complete;
  }
  return all;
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
      try {
        if (const PluginInfo* found = catalog.find(kind, name)) all.push_back(*found);
      } catch (const BadInput& broken_script) {
        job.monitor().warn(broken_script.what());
      }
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
  conformance::scaffold(kind, name, folder, conformance::Language::cpp);
}

void Session::new_script(const std::string& kind, const std::string& name,
                         const fs::path& folder) const {
  conformance::scaffold(kind, name, folder, conformance::Language::python);
}

fs::path installed_at() { return host::install_prefix(); }

void Session::export_parquet(const Results& results, const fs::path& file) const {
  write_file(file, tables::parquet_file(host::tidy_table(results), file.string()));
}

void Session::write_file(const fs::path& file, std::string_view text) const {
  std::error_code left_to_the_writing;
  fs::create_directories(file.parent_path(), left_to_the_writing);
  host::replace_file(file, text);
}

}  // namespace leaklab
