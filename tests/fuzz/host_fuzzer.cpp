// Feeds arbitrary bytes to the parsers of specs, --set arguments, journals, ledgers and saved
// mechanisms. The first byte picks one. Checksums are put right, so that the input gets past them.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "digest/digest.hpp"
#include "ledger/ledger.hpp"
#include "recoding/state.hpp"
#include "spec/spec.hpp"
#include "store/encoding.hpp"
#include "system/files.hpp"

namespace leaklab::host {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

void check_spec(const std::string& text, const std::vector<std::string>& overrides) {
  // A long sweep is slow but no fault, and would use up the fuzzer's time.
  const std::string all = text + (overrides.empty() ? "" : overrides.front());
  for (std::size_t at = 0; (at = all.find("steps", at)) != std::string::npos; ++at) {
    const std::string after = all.substr(at + 5, 12);
    if (std::ranges::count_if(after, [](char c) { return std::isxdigit(c & 0x7f); }) > 2) return;
  }
  static Catalog catalog({LEAKLAB_PLUGINS}, [](const std::string&) {});
  const Spec spec = read_spec({.text = text, .overrides = overrides}, catalog);
  require(!spec.sources.empty() && !spec.mechanisms.empty() && !spec.samples.empty());
}

void check_cell(const std::string& bytes) {
  SetupPool pool;
  Encoder once;
  Encoder twice;
  once.cell(Decoder(bytes).cell(pool));
  twice.cell(Decoder(once.bytes()).cell(pool));
  require(once.bytes() == twice.bytes());
}

void check_ledger(const std::string& lines) {
  static const int file = memfd_create("ledger", 0);
  const std::string body = "leaklab-ledger 1\n" + lines;
  require(ftruncate(file, 0) == 0 && lseek(file, 0, SEEK_SET) == 0);
  require(write_all(file, body + "checksum " + digest(body) + "\n"));
  const Ledger read = ledger::read_ledger("/proc/self/fd/" + std::to_string(file));
  require(read.spent() <= read.budget);
}

void check_recoding(const std::string& text) {
  const std::string saved = recoding::to_text(recoding::from_text(text));
  require(recoding::to_text(recoding::from_text(saved)) == saved);
}

void check(char choice, const std::string& bytes) {
  const std::string spec =
      "[source]\nuse = 'gaussian'\n[mechanism]\nuse = 'laplace'\n"
      "tune = { parameter = 'scale', max_leakage = 1 }\n[estimator]\nuse = 'ksg'\n";
  if (choice == 's') check_spec(bytes, {});
  if (choice == 'o') check_spec(spec, {bytes});
  if (choice == 'c') check_cell(bytes);
  if (choice == 'l') check_ledger(bytes);
  if (choice == 'r') check_recoding(bytes);
}

}  // namespace
}  // namespace leaklab::host

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return -1;
  try {
    leaklab::host::check(static_cast<char>(data[0]), std::string(data + 1, data + size));
  } catch (const leaklab::BadInput&) {
    return 0;
  }
  return 0;
}
