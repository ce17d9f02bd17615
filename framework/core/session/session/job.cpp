#include "session/job.hpp"

#include <sched.h>

namespace leaklab::host {
namespace {

std::size_t available_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace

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
    Site& site = site_.emplace(std::move(setup), inner, &open_plugin);
    executor_ = in_process(
        [&](Task task, std::string request) { return site.perform(task, std::move(request)); },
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
  site_.emplace(std::move(setup), inner, [this](const std::filesystem::path& file) {
    Plugin plugin;
    unpack_into(executor_->perform(Task::describe, file), static_cast<PluginInfo&>(plugin),
                plugin.hash);
    return plugin;
  });
}

}  // namespace leaklab::host
