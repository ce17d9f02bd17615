// The jobs for authors of plugins.
#pragma once

#include "conformance/trial.hpp"

namespace leaklab::conformance {

// Tries one library, rule by rule. It belongs in a worker, which a rule may end.
class Examiner {
 public:
  // Throws Skipped if the rule does not apply, and BadInput for bad settings. Gives the fault.
  std::optional<std::string> judge(const CheckRequest& request, std::size_t rule,
                                   host::PluginHost& host);

 private:
  std::optional<Trial> trial_;
};

// `judge` is that of an Examiner; it may also throw because its worker was lost.
PluginCheck check_plugin(const std::filesystem::path& library, host::Monitor& monitor,
                         const std::function<std::optional<std::string>(std::size_t rule)>& judge);

// Writes a project for a new plugin into `folder`, which must be absent or empty.
void scaffold(const std::string& kind, const std::string& name,
              const std::filesystem::path& folder);

}  // namespace leaklab::conformance
