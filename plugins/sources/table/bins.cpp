#include "bins.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace leaklab::table {
namespace {

std::string text_of(double value) {
  std::array<char, 32> letters{};
  return {letters.data(),
          std::to_chars(letters.data(), letters.data() + letters.size(), value).ptr};
}

// The largest value of each bin. Equal values share a bin, so there may be fewer bins than asked.
std::vector<double> bin_tops(const std::vector<double>& sorted, std::size_t bins) {
  std::vector<double> tops;
  for (auto start = sorted.begin(); start != sorted.end();) {
    const auto left = static_cast<std::ptrdiff_t>(bins - tops.size());
    const auto target = start + std::max<std::ptrdiff_t>((sorted.end() - start) / left, 1);
    const auto [below, above] = std::equal_range(start, sorted.end(), *(target - 1));
    start = below != start && target - below < above - target ? below : above;
    tops.push_back(*(start - 1));
  }
  return tops;
}

}  // namespace

void add_binned(Frame& frame, const ColumnView& column, std::size_t bins) {
  std::vector<double> values(column.values().begin(), column.values().end());
  const bool has_gaps = std::erase_if(values, [](double value) { return std::isnan(value); }) > 0;
  std::sort(values.begin(), values.end());
  const std::vector<double> tops = bin_tops(values, bins);
  std::vector<std::string> levels;
  auto bottom = values.begin();
  for (const double top : tops) {
    levels.push_back(*bottom == top ? text_of(top) : text_of(*bottom) + " to " + text_of(top));
    bottom = std::upper_bound(bottom, values.end(), top);
  }
  if (has_gaps) levels.emplace_back(LEAKLAB_GAP);
  values.resize(column.values().size());
  for (std::size_t row = 0; row < values.size(); ++row) {
    const auto bin =
        std::isnan(column[row]) ? tops.end() : std::ranges::lower_bound(tops, column[row]);
    values[row] = static_cast<double>(bin - tops.begin());
  }
  frame.add(column.name(), std::move(values), ColumnType::categorical, std::move(levels));
}

}  // namespace leaklab::table
