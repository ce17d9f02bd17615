// Feeds arbitrary bytes to the mechanisms as their saved fits. The first byte picks the mechanism.
// Sound fits are written into the corpus, which is the last argument, to start from.
#include <fstream>

#include "fit_trial.hpp"
#include "loader/plugin_host.hpp"

namespace leaklab::test {
namespace {

host::PluginHost& plugins() {
  static host::PluginHost host({LEAKLAB_PLUGINS}, [](const std::string&) {});
  return host;
}

std::vector<FitTrial>& trials() {
  static std::vector<FitTrial> all;
  return all;
}

}  // namespace
}  // namespace leaklab::test

// Plugins are loaded here, so that the fuzzer counts their coverage from its start.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  using namespace leaklab;
  Recorder reports;
  Context context = test::plugins().context(reports, Random(1));
  const std::filesystem::path corpus = (*arguments)[*count - 1];
  for (const test::SavingMechanism& chosen : test::saving_mechanisms()) {
    const std::size_t index = test::trials().size();
    const std::string& saved = test::trials().emplace_back(chosen, context).saved();
    if (!std::filesystem::is_directory(corpus)) continue;
    std::ofstream(corpus / (chosen.name + std::to_string(index)), std::ios::binary)
        << static_cast<char>(index) << saved;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace leaklab;
  if (size == 0 || data[0] >= test::trials().size()) return -1;
  Recorder reports;
  Context context = test::plugins().context(reports, Random(1));
  test::trials()[data[0]].accepts(std::string(data + 1, data + size), context);
  return 0;
}
