// Feeds arbitrary bytes to `release` as the file of a saved fit. The first byte picks the spec.
// Sound files are written into the corpus, which is the last argument, to start from.
#include <deque>
#include <fstream>

#include "fit_file_trial.hpp"
#include "tables/read_table.hpp"

namespace leaklab::test {
namespace {

std::deque<FitFileTrial>& trials() {
  static std::deque<FitFileTrial> all;
  return all;
}

}  // namespace
}  // namespace leaklab::test

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  using namespace leaklab;
  static host::PluginHost plugins({LEAKLAB_PLUGINS}, [](const std::string&) {});
  plugins.lend(LEAKLAB_SERVICE_TABLE_READER, tables::reader_service());
  const std::filesystem::path corpus = (*arguments)[*count - 1];
  int seeds = 0;
  for (const char* name : test::fit_fixtures) {
    const auto index = static_cast<char>(test::trials().size());
    const test::FitFileTrial& trial = test::trials().emplace_back(LEAKLAB_FIXTURES, name, plugins);
    if (!std::filesystem::is_directory(corpus)) continue;
    for (const std::string& saved : trial.saved()) {
      std::ofstream(corpus / ("sound-" + std::to_string(seeds++)), std::ios::binary)
          << index << saved;
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace leaklab::test;
  if (size == 0 || data[0] >= trials().size()) return -1;
  trials()[data[0]].accepts(resealed(std::string(data + 1, data + size)));
  return 0;
}
