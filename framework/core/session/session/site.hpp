// The place where a job's tasks are performed, be it this process or a worker.
#pragma once

#include "conformance/check.hpp"
#include "executors/executor.hpp"
#include "runner/watched_runner.hpp"

namespace leaklab::host {

using Tables = std::map<std::string, Data>;

struct SiteSetup {
  std::vector<std::filesystem::path> plugin_path;
  std::vector<Plugin> registered;  // a worker gets only their names
  Tables tables;
  std::size_t jobs = 1;

  std::string packed() const;
  static SiteSetup unpacked(std::string bytes);
};

class Site {
 public:
  Site(SiteSetup setup, Observer observer, Catalog::Open open);

  PluginHost& host() { return host_; }
  std::string perform(Task task, std::string request);

 private:
  template <class Request, class Result>
  std::string perform(Result (*job)(const Request&, const Bench&), std::string request);

  SiteSetup setup_;
  Monitor monitor_;
  Catalog::Open open_;
  PluginHost host_;
  WatchedRunner runner_;
  conformance::Examiner examiner_;
};

}  // namespace leaklab::host
