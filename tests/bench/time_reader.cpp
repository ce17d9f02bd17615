// time-reader load|clocked|stream FILE [COLUMN...] prints the rows, each column's sum for a peer to
// check, and the peak memory in kB. `clocked` is `load` with the CPU seconds of the reading alone
// first.
#include <cstdio>
#include <ctime>
#include <fstream>
#include <numeric>

#include "containers/arrow_module.hpp"
#include "tables/read_table.hpp"
#include "tables/stream_rows.hpp"

namespace {

void load(const std::string& path, const std::vector<std::string>& columns, bool clocked) {
  leaklab::Recorder recorder;
  leaklab::Context context(nullptr, recorder, leaklab::Random(1), 1);
  if (clocked) leaklab::tables::arrow_module(path);  // as the peer has imported its own
  leaklab::tables::TableOptions options{columns};
  options.missing = leaklab::tables::Missing::pass;  // as commands have it
  const std::clock_t start = std::clock();
  const leaklab::Frame table = leaklab::tables::read_table(path, options, context);
  if (clocked) std::printf("%f\n", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  std::printf("%zu\n", table.rows());
  for (const leaklab::ColumnView column : table) {
    std::printf("%.17g\n", std::accumulate(column.values().begin(), column.values().end(), 0.0));
  }
  for (const auto& warning : recorder.warnings) std::fprintf(stderr, "%s\n", warning.c_str());
}

void stream(const std::string& path, const std::string& column) {
  leaklab::tables::RowStream input(path, {{column}});
  std::size_t rows = 0;
  double sum = 0;
  for (; input.next(); ++rows) sum += input[0].number().value_or(0);
  std::printf("%zu\n%.17g\n", rows, sum);
}

// getrusage would also count the process that started this one.
std::size_t peak_kilobytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  std::size_t peak = 0;
  status >> peak;
  return peak;
}

}  // namespace

int main(int count, char** arguments) {
  try {
    const std::vector<std::string> words(arguments + 1, arguments + count);
    const std::string& path = words.at(1);
    if (words[0] == "stream") {
      stream(path, words.at(2));
    } else {
      load(path, {words.begin() + 2, words.end()}, words[0] == "clocked");
    }
    std::printf("%zu\n", peak_kilobytes());
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
