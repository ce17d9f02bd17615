// time-reader load|stream FILE [COLUMN...] prints the rows, each column's sum for a peer to check,
// and the peak memory in kB.
#include <cstdio>
#include <fstream>
#include <numeric>

#include "tables/read_table.hpp"
#include "tables/stream_rows.hpp"

namespace {

void load(const std::string& path, const std::vector<std::string>& columns) {
  leaklab::Recorder recorder;
  leaklab::Context context(nullptr, recorder, leaklab::Random(1), 1);
  const leaklab::Frame table = leaklab::tables::read_table(path, {columns}, context);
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
      load(path, {words.begin() + 2, words.end()});
    }
    std::printf("%zu\n", peak_kilobytes());
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
