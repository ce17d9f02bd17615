#include "session/job.hpp"

#include <sched.h>

#include "apply/apply.hpp"
#include "assess/assess.hpp"
#include "audit/trial.hpp"
#include "estimate/estimate.hpp"
#include "loader/library.hpp"
#include "release/release.hpp"
#include "session/wire.hpp"
#include "system/surroundings.hpp"
#include "tables/read_table.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

std::vector<std::filesystem::path> with_bundled(std::vector<std::filesystem::path> folders) {
  folders.push_back(install_prefix() / LEAKLAB_PLUGIN_FOLDER);
  return folders;
}

std::size_t available_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

Open refusing_python_files(Open open) {
  return [open = std::move(open)](const Origin& origin) {
    need(origin.name.empty() || !origin.pickle.empty(),
         "{} \"{}\" would run {}; if you trust both, run it with ‹allow_commands›",
         kind_name(origin.kind), origin.name, origin.file.string());
    return open(origin);
  };
}

}  // namespace

std::string SiteSetup::packed() const {
  std::map<std::string, std::string> columns;
  for (const auto& [name, table] : tables) columns[name] = pack_table(table);
  const std::vector<PluginInfo> names(registered.plugins.begin(), registered.plugins.end());
  return pack(plugin_path, names, registered.scripts, columns, jobs, runs_python_files);
}

SiteSetup SiteSetup::unpacked(std::string bytes) {
  SiteSetup setup;
  std::vector<PluginInfo> names;
  std::map<std::string, std::string> columns;
  unpack_into(std::move(bytes), setup.plugin_path, names, setup.registered.scripts, columns,
              setup.jobs, setup.runs_python_files);
  for (const PluginInfo& plugin : names)
    setup.registered.plugins.push_back({plugin, nullptr, std::string(unknown_hash)});
  for (auto& [name, table] : columns) setup.tables[name] = unpack_table(std::move(table));
  return setup;
}

// Every worker meets the same unusable library, so that warning is not counted.
Site::Site(SiteSetup setup, Observer observer, Open open)
    : setup_(std::move(setup)),
      monitor_(std::move(observer)),
      open_(setup_.runs_python_files ? std::move(open) : refusing_python_files(std::move(open))),
      host_(
          with_bundled(setup_.plugin_path),
          [this](const std::string& text) { monitor_.say({Message::Level::warning, text, 0}); },
          open_),
      runner_(host_, monitor_) {
  for (const Plugin& plugin : setup_.registered.plugins) host_.catalog().add(plugin);
  for (const Script& script : setup_.registered.scripts) host_.catalog().add(script);
  host_.lend(LEAKLAB_SERVICE_TABLE_READER, tables::reader_service());
  for (auto& [name, table] : setup_.tables) {
    table = table.named(name);
    host_.lend("leaklab.table:" + name, &table);
  }
}

template <class Request, class Result>
std::string Site::perform(Result (*job)(const Request&, const Bench&), std::string request) {
  auto asked = unpack<Request>(std::move(request));
  if constexpr (requires { asked.spec; }) {
    for (const auto& [name, table] : setup_.tables) asked.spec.tables[name] = table;
  }
  Recorder reports = monitor_.recorder();
  const Result result = job(asked, {host_, reports, setup_.jobs, &monitor_});
  for (const std::string& warning : reports.warnings) monitor_.warn(warning);
  return pack(result);
}

std::string Site::perform(Task task, std::string request) {
  switch (task) {
    case Task::describe: {
      const Plugin plugin = open_(unpack<Origin>(std::move(request)));
      return pack(static_cast<const PluginInfo&>(plugin), hash_of(plugin));
    }
    case Task::check:
      return runner_.check(std::move(request));
    case Task::cell:
      return runner_.cell(std::move(request));
    case Task::estimate:
      return perform(&estimate, std::move(request));
    case Task::release:
      return perform(&release, std::move(request));
    case Task::apply:
      return perform(&apply_fit, std::move(request));
    case Task::audit:
      return perform(&audit::audit, std::move(request));
    case Task::assess:
      return perform(&assess, std::move(request));
    case Task::rule:
      break;
  }
  const auto [asked, origin, rule] =
      unpack<std::tuple<CheckRequest, Origin, std::size_t>>(std::move(request));
  return pack(examiner_.judge(asked, [&, &from = origin] { return open_(from); }, rule, host_));
}

Job::Job(const SessionOptions& options, const Registered& registered, Tables tables,
         const SpecInput* spec, bool runs_python_files)
    : monitor_(options.observer, Monitor::Repeats::counted),
      jobs_(options.jobs.value_or(available_cores())) {
  std::erase_if(tables, [](const auto& named) { return !named.second.in_memory(); });
  SiteSetup setup{options.plugin_path, registered, std::move(tables), jobs_, runs_python_files};
  const Observer inner{[this](const Progress& task) {
                         monitor_.include(task, std::fmin(std::fmax(task.fraction, 0), 0.99));
                       },
                       [this](const Message& message) { monitor_.say(message); },
                       [this] { return monitor_.cancelled(); }};
  if (options.executor == ExecutorKind::in_process) {
    site_ = std::make_unique<Site>(std::move(setup), inner, &open_here);
    executor_ = in_process(
        [this](Task task, std::string request) { return site_->perform(task, std::move(request)); },
        monitor_);
    return;
  }
  const std::string packed = setup.packed();
  executor_ = in_workers(
      packed, {options.timeout.value_or(3600), options.timeout.value_or(300), options.memory},
      {options.python, options.python_path}, monitor_);
  if (options.executor == ExecutorKind::slurm && spec != nullptr) {
    executor_ = on_slurm(
        std::move(executor_),
        pack(packed, *spec, options.timeout, options.memory, options.python, options.python_path),
        monitor_);
  }
  if (spec != nullptr) {
    for (Plugin& plugin : setup.registered.plugins)
      plugin.create = nullptr;  // refused before any cell
  }
  site_ = std::make_unique<Site>(std::move(setup), inner, [this](const Origin& origin) {
    Plugin plugin;
    unpack_into(executor_->perform(Task::describe, pack(origin)), static_cast<PluginInfo&>(plugin),
                plugin.hash);
    return plugin;
  });
}

}  // namespace leaklab::host
