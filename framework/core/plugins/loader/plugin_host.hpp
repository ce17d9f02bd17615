// The host as plugins see it: it makes objects by name and lends services.
#pragma once

#include <mutex>
#include <set>

#include "loader/catalog.hpp"

namespace leaklab::host {

class PluginHost {
 public:
  using Requests = std::set<std::pair<Kind, std::string>>;

  PluginHost(std::vector<std::filesystem::path> folders, Warn warn, Open open = &open_here);

  Catalog& catalog() { return catalog_; }
  const leaklab_host& raw() const { return raw_; }

  // Catalog::find(), for use among threads.
  const Plugin* find(Kind kind, const std::string& name);

  // `table` must outlive the host.
  void lend(const std::string& service, const void* table) { services_[service] = table; }

  // A context whose reports go to `recorder`. Make objects with leaklab::create().
  Context context(Recorder& recorder, Random random, std::size_t threads = 1) const {
    return {&raw_, recorder, std::move(random), threads};
  }

  // The plugins asked for since the last call, installed or not: a result depends on all of them.
  Requests take_requests() { return std::exchange(requests_, {}); }

  // A clock for the work of plugins, in seconds. It stands still while Python imports a module.
  double seconds() const;

  // Files of code that plugins have run beside their own, each with its hash when it was first
  // seen.
  const std::map<std::filesystem::path, std::string>& other_sources();

  // In a Python worker. It must outlive the host.
  void set_interpreter(const Interpreter* interpreter) { interpreter_ = interpreter; }

 private:
  leaklab_object make(const leaklab_context* context, Kind kind, const std::string& name,
                      const Value& settings);

  Catalog catalog_;
  std::map<std::string, const void*> services_;
  Requests requests_;
  const Interpreter* interpreter_ = nullptr;
  std::map<std::filesystem::path, std::string> other_sources_;
  std::mutex lookup_;
  leaklab_host raw_;
};

}  // namespace leaklab::host
