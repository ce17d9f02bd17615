#include "session/site.hpp"

#include "audit/trial.hpp"
#include "estimate/estimate.hpp"
#include "loader/loading.hpp"
#include "release/release.hpp"
#include "session/wire.hpp"
#include "system/installation.hpp"
#include "tables/read_table.hpp"

namespace leaklab::host {
namespace {

std::vector<std::filesystem::path> with_bundled(std::vector<std::filesystem::path> folders) {
  folders.push_back(install_prefix() / LEAKLAB_PLUGIN_FOLDER);
  return folders;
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

}  // namespace leaklab::host
