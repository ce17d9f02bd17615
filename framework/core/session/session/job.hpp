// One call of a Session: its observer, its plugins and its executor.
#pragma once

#include "runner/run.hpp"
#include "session/site.hpp"
#include "session/wire.hpp"

namespace leaklab::host {

class Job {
 public:
  // `spec` is that of a run, which the tasks on a cluster read again.
  Job(const SessionOptions& options, const std::vector<Plugin>& registered, Tables tables = {},
      const SpecInput* spec = nullptr);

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
  std::optional<Site> site_;
  std::unique_ptr<Executor> executor_;
};

}  // namespace leaklab::host
