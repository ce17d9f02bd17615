// Loads real plugin libraries into a test, through the host's own loader.
#pragma once

#include <leaklab/handles.hpp>

#include <memory>

namespace leaklab::host {
class PluginHost;
}

namespace leaklab::test {

class Lab {
 public:
  explicit Lab(std::uint64_t seed = 1, std::size_t threads = 1);
  ~Lab();

  Source source(const std::string& name, const Settings& settings = {});
  Estimator estimator(const std::string& name, const Settings& settings = {});
  Measure measure(const std::string& name, const Settings& settings = {});

  // Not yet prepared.
  Mechanism mechanism(const std::string& name, const Settings& settings = {});

  Estimate estimate(const std::string& name, FrameView a, FrameView b,
                    const Settings& settings = {});

  // What was reported so far.
  Recorder& recorder() { return recorder_; }
  bool warned(std::string_view part) const;
  const Metric& metric(std::string_view name) const;  // the latest; throws if there is none

  Context& context() { return context_; }
  Random& random() { return context_.random(); }
  host::PluginHost& host() { return *host_; }

 private:
  std::unique_ptr<host::PluginHost> host_;
  Recorder recorder_;
  Context context_;
};

// Continuous columns named PREFIX1, PREFIX2, ...
Frame numbers(const std::vector<std::vector<double>>& columns, const std::string& prefix = "x");

// One categorical column, with levels "0", "1", ... up to the largest code.
Frame categories(const std::vector<double>& codes, const std::string& name = "c");

std::vector<double> values_of(const ColumnView& column);

// The message of the `Error` that `work` throws, or "no error".
template <class Error, class Work>
std::string error_of(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace leaklab::test
