#include "session/job.hpp"

#include <sched.h>

#include "audit/trial.hpp"
#include "estimate/estimate.hpp"
#include "loader/library.hpp"
#include "release/release.hpp"
#include "session/wire.hpp"
#include "system/surroundings.hpp"
#include "tables/read_table.hpp"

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

}  // namespace

std::string SiteSetup::packed() const {
  std::map<std::string, std::string> columns;
  for (const auto& [name, table] : tables) columns[name] = pack_table(table);
  return pack(plugin_path, std::vector<PluginInfo>(registered.begin(), registered.end()), columns,
              jobs);
}

SiteSetup SiteSetup::unpacked(std::string bytes) {
  SiteSetup setup;
  std::vector<PluginInfo> names;
  std::map<std::string, std::string> columns;
  unpack_into(std::move(bytes), setup.plugin_path, names, columns, setup.jobs);
  for (const PluginInfo& plugin : names)
    setup.registered.push_back({plugin, nullptr, std::string(unknown_hash)});
  for (auto& [name, table] : columns) setup.tables[name] = unpack_table(std::move(table));
  return setup;
}

// Every worker meets the same unusable library, so that warning is not counted.
Site::Site(SiteSetup setup, Observer observer, Catalog::Open open)
    : setup_(std::move(setup)),
      monitor_(std::move(observer)),
      open_(std::move(open)),
      host_(
          with_bundled(setup_.plugin_path),
          [this](const std::string& text) { monitor_.say({Message::Level::warning, text, 0}); },
          open_),
      runner_(host_, monitor_) {
  for (const Plugin& plugin : setup_.registered) host_.catalog().add(plugin);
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
      const PluginInfo plugin = open_(request);
      return pack(plugin, loaded_hash(plugin.file));
    }
    case Task::check:
      return runner_.check(std::move(request));
    case Task::cell:
      return runner_.cell(std::move(request));
    case Task::estimate:
      return perform(&estimate, std::move(request));
    case Task::release:
      return perform(&release, std::move(request));
    case Task::audit:
      return perform(&audit::audit, std::move(request));
    case Task::rule:
      break;
  }
  const auto [asked, rule] = unpack<std::pair<CheckRequest, std::size_t>>(std::move(request));
  return pack(examiner_.judge(asked, rule, host_));
}

Job::Job(const SessionOptions& options, const std::vector<Plugin>& registered, Tables tables,
         const SpecInput* spec)
    : monitor_(options.observer, Monitor::Repeats::counted),
      jobs_(options.jobs.value_or(available_cores())) {
  std::erase_if(tables, [](const auto& named) { return !named.second.in_memory(); });
  SiteSetup setup{options.plugin_path, registered, std::move(tables), jobs_};
  const Observer inner{[this](const Progress& task) {
                         monitor_.include(task, std::fmin(std::fmax(task.fraction, 0), 0.99));
                       },
                       [this](const Message& message) { monitor_.say(message); },
                       [this] { return monitor_.cancelled(); }};
  if (options.executor == ExecutorKind::in_process) {
    site_ = std::make_unique<Site>(std::move(setup), inner, &open_plugin);
    executor_ = in_process(
        [this](Task task, std::string request) { return site_->perform(task, std::move(request)); },
        monitor_);
    return;
  }
  const std::string packed = setup.packed();
  executor_ = in_workers(
      packed, {options.timeout.value_or(3600), options.timeout.value_or(300), options.memory},
      monitor_);
  if (options.executor == ExecutorKind::slurm && spec != nullptr) {
    executor_ = on_slurm(std::move(executor_), pack(packed, *spec, options.timeout, options.memory),
                         monitor_);
  }
  if (spec != nullptr) {
    for (Plugin& plugin : setup.registered) plugin.raw = nullptr;  // refused before any cell
  }
  site_ =
      std::make_unique<Site>(std::move(setup), inner, [this](const std::filesystem::path& file) {
        Plugin plugin;
        unpack_into(executor_->perform(Task::describe, file), static_cast<PluginInfo&>(plugin),
                    plugin.hash);
        return plugin;
      });
}

}  // namespace leaklab::host
