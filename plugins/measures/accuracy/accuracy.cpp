// The error of a noisy answer: |Y - X| and |Y - X| / |X|, each as a mean and a 95th percentile over
// all rows and all numeric columns that X and Y share by name. A relative error says little when
// the answer is near zero, and leaves out answers of exactly zero.
#include <leaklab/plugin.hpp>

#include "columns/gaps.hpp"

namespace {

using namespace leaklab;

void report(const std::string& name, std::vector<double> errors, const Context& context) {
  const auto count = static_cast<double>(errors.size());
  context.metric(
      {.name = name, .value = std::accumulate(errors.begin(), errors.end(), 0.0) / count});
  // The least error that 95% of the answers stay within.
  const auto place = errors.begin() + static_cast<std::ptrdiff_t>(((errors.size() * 95) - 1) / 100);
  std::nth_element(errors.begin(), place, errors.end());
  context.metric({.name = name + "_p95", .value = *place});
}

class Accuracy {
 public:
  static constexpr auto name = "accuracy";
  static constexpr auto summary =
      "Absolute and relative error of the answer, and their 95th percentiles";
  static GapTreatment gap_treatment() { return GapTreatment::marked; }
  static bool takes_blocks() { return true; }

  void measure(const Cell& cell, Context& context) const {
    std::vector<double> absolute;
    std::vector<double> relative;
    for (const ColumnView exact : cell.data) {
      const auto index = cell.release.find(exact.name());
      if (exact.categorical() || !index || cell.release[*index].categorical()) continue;
      const ColumnView noisy = cell.release[*index];
      for (const std::size_t row :
           columns::rows_unless(columns::marked_rows(cell.data, exact.name()))) {
        absolute.push_back(std::abs(noisy[row] - exact[row]));
        if (exact[row] != 0) relative.push_back(absolute.back() / std::abs(exact[row]));
      }
    }
    if (absolute.empty()) throw Skipped("the data and the release share no numeric column");
    if (relative.size() < absolute.size()) context.note("answers of 0 have no relative error");
    report("absolute_error", std::move(absolute), context);
    if (!relative.empty()) report("relative_error", std::move(relative), context);
  }
};

}  // namespace

LEAKLAB_MEASURE(Accuracy)
