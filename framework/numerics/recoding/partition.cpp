#include "recoding/partition.hpp"

#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <queue>
#include <utility>

#include "columns/order.hpp"

namespace leaklab::recoding {
namespace {

// A column's values in one box, ascending, each with its count.
using Counts = std::vector<std::pair<double, std::size_t>>;

Counts counts_of(const ColumnView& column, std::span<const Row> rows) {
  std::vector<double> values = columns::gather(column.values(), rows);
  std::ranges::sort(values);
  Counts counts;
  columns::for_each_run(values, [&](std::size_t first, std::size_t last) {
    counts.emplace_back(values[first], last - first);
  });
  return counts;
}

double width_of(const ColumnView& column, const Counts& counts) {
  if (column.categorical()) return static_cast<double>(counts.size() - 1);
  return counts.back().first / 2 - counts.front().first / 2;
}

// The commonest categories are dealt first, each to the side that has fewer rows.
std::vector<double> smaller_half(Counts counts) {
  std::ranges::stable_sort(counts, std::greater{}, &Counts::value_type::second);
  std::array<std::vector<double>, 2> sides;
  std::array<std::size_t, 2> sizes{};
  for (const auto& [code, count] : counts) {
    const std::size_t side = sizes[0] <= sizes[1] ? 0 : 1;
    sides[side].push_back(code);
    sizes[side] += count;
  }
  std::vector<double>& smaller = sides[sizes[0] <= sizes[1] ? 0 : 1];
  std::ranges::sort(smaller);
  return std::move(smaller);
}

// Between the two neighbouring values that part the rows most evenly.
double median_cut(const Counts& counts, std::size_t rows, ColumnType type) {
  std::size_t last_low = 0;
  std::size_t below = counts[0].second;
  while (last_low + 2 < counts.size() && 2 * below + counts[last_low + 1].second < rows) {
    below += counts[++last_low].second;
  }
  const double low = counts[last_low].first;
  const double high = counts[last_low + 1].first;
  const double middle = std::midpoint(low, high);
  const double cut = type == ColumnType::integer ? std::floor(middle) : middle;
  return cut >= low && cut < high ? cut : low;
}

struct Halves {
  Node node;
  std::vector<Row> low{};
  std::vector<Row> high{};
};

std::optional<Halves> halve(FrameView data, std::span<const Row> rows,
                            std::span<const double> full_widths, const Allowed& allowed) {
  std::vector<Counts> counts;
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < data.columns(); ++i) {
    counts.push_back(counts_of(data[i], rows));
    if (counts[i].size() > 1) order.push_back(i);
  }
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) {
    return width_of(data[i], counts[i]) / full_widths[i];
  });
  for (const std::size_t i : order) {
    const ColumnView column = data[i];
    Halves halves{{.column = i}};
    if (column.categorical()) {
      halves.node.low_codes = smaller_half(counts[i]);
      halves.node.tabulate();
    } else {
      halves.node.threshold = median_cut(counts[i], rows.size(), column.type());
    }
    for (const Row row : rows) {
      (halves.node.is_low(column[row]) ? halves.low : halves.high).push_back(row);
    }
    if (!allowed || (allowed(halves.low) && allowed(halves.high))) return halves;
  }
  return std::nullopt;
}

}  // namespace

void Node::tabulate() {
  constexpr double most_bits_a_code = 512;
  if (low_codes.empty() ||
      low_codes.back() >= most_bits_a_code * static_cast<double>(low_codes.size()))
    return;
  low_by_code.assign(static_cast<std::size_t>(low_codes.back()) + 2, false);
  for (const double code : low_codes) low_by_code[static_cast<std::size_t>(code)] = true;
}

bool Node::is_low(double value) const {
  constexpr std::size_t short_list = 64;  // reading it whole beats a search's mispredictions
  if (low_codes.empty()) return value <= threshold;
  if (!low_by_code.empty()) {
    return low_by_code[std::min(static_cast<std::size_t>(value), low_by_code.size() - 1)];
  }
  if (low_codes.size() <= short_list) return std::ranges::count(low_codes, value) > 0;
  return std::ranges::binary_search(low_codes, value);
}

std::vector<std::size_t> boxes_of(const Tree& tree, FrameView data) {
  // The rows of a block descend in step, so that their waits for memory overlap.
  constexpr std::size_t block = 32;
  std::vector<std::size_t> places(data.rows());
  for (std::size_t first = 0; first < places.size(); first += block) {
    for (bool moved = true; std::exchange(moved, false);) {
      for (std::size_t row = first; row < std::min(first + block, places.size()); ++row) {
        const Node& node = tree[places[row]];
        if (node.low == 0) continue;
        places[row] = node.low + (node.is_low(data[node.column][row]) ? 0 : 1);
        moved = true;
      }
    }
  }
  for (std::size_t& place : places) place = tree[place].box;
  return places;
}

Partition partition(FrameView data, std::size_t most_boxes, const Allowed& allowed) {
  Partition result{{Node{}}, {Box{std::vector<Row>(data.rows())}}};
  auto& [tree, boxes] = result;
  std::iota(boxes[0].rows.begin(), boxes[0].rows.end(), Row{0});
  std::vector<double> full_widths;
  for (const ColumnView column : data) {
    full_widths.push_back(std::max(1e-300, width_of(column, counts_of(column, boxes[0].rows))));
  }

  std::priority_queue<std::pair<std::size_t, std::size_t>> fullest;  // rows and node
  fullest.emplace(data.rows(), 0);
  while (!fullest.empty() && boxes.size() < most_boxes) {
    const std::size_t node = fullest.top().second;
    fullest.pop();
    const std::size_t box = tree[node].box;
    auto halves = halve(data, boxes[box].rows, full_widths, allowed);
    if (!halves) continue;
    tree[node] = std::move(halves->node);
    tree[node].low = tree.size();
    fullest.emplace(halves->low.size(), tree.size());
    fullest.emplace(halves->high.size(), tree.size() + 1);
    tree.push_back({.box = box});
    tree.push_back({.box = boxes.size()});
    boxes.push_back({std::move(halves->high), boxes[box].path});
    boxes.back().path.push_back({node, false});
    boxes[box].rows = std::move(halves->low);
    boxes[box].path.push_back({node, true});
  }
  return result;
}

}  // namespace leaklab::recoding
