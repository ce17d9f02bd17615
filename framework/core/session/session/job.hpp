// One call of a Session, and the place where its tasks are performed: this process or a worker.
#pragma once

#include "conformance/trial.hpp"
#include "executors/executor.hpp"
#include "runner/cell_runner.hpp"
#include "runner/run.hpp"
#include "session/wire.hpp"

namespace leaklab::host {

using Tables = std::map<std::string, Data>;

struct Registered {
  std::vector<Plugin> plugins;  // a worker gets only their names
  std::vector<Script> scripts;
};

struct SiteSetup {
  std::vector<std::filesystem::path> plugin_path;
  Registered registered;
  Tables tables;
  std::size_t jobs = 1;
  bool runs_python_files = true;

  std::string packed() const;
  static SiteSetup unpacked(std::string bytes);
};

class Site {
 public:
  Site(SiteSetup setup, Observer observer, Open open);

  PluginHost& host() { return host_; }
  std::string perform(Task task, std::string request);

 private:
  template <class Request, class Result>
  std::string perform(Result (*job)(const Request&, const Bench&), std::string request);

  SiteSetup setup_;
  Monitor monitor_;
  Open open_;
  PluginHost host_;
  WatchedRunner runner_;
  conformance::Examiner examiner_;
};

class Job {
 public:
  // `spec` is that of a run, which the tasks on a cluster read again. A job whose plugins are named
  // by a file, and not by the user, runs no Python file unless that is allowed.
  Job(const SessionOptions& options, const Registered& registered, Tables tables = {},
      const SpecInput* spec = nullptr, bool runs_python_files = true);

  Monitor& monitor() { return monitor_; }

  // Unless the executor is this process, its catalog has a worker open each library.
  Means means() { return {site_->host(), *executor_, monitor_, jobs_}; }

  template <class Result, class Request>
  Result perform(Task task, const Request& request) {
    auto result = unpack<Result>(executor_->perform(task, pack(request)));
    if constexpr (requires { result.warnings; }) result.warnings = monitor_.warnings();
    return result;
  }

 private:
  Monitor monitor_;
  std::size_t jobs_;
  std::unique_ptr<Site> site_;
  std::unique_ptr<Executor> executor_;
};

}  // namespace leaklab::host
