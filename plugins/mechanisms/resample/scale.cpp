#include "scale.hpp"

#include <numeric>

#include "archive.hpp"
#include "columns/gaps.hpp"
#include "columns/order.hpp"

namespace leaklab::resample {
namespace {

struct Run {
  double value;
  std::size_t rows;
  double weight;
};

std::vector<Run> runs_of(const Field& field) {
  std::vector<double> known;
  for (const std::size_t row : columns::rows_unless(field.gaps)) known.push_back(field.column[row]);
  known = columns::sorted(known).values;
  const auto rows = static_cast<double>(known.size());
  const auto distance = [&](double value) {
    return std::abs((value / 2) - (known[known.size() / 2] / 2)) / rows;
  };
  double all = 0;
  for (const double value : known) all += distance(value);
  std::vector<Run> runs;
  columns::for_each_run(known, [&](std::size_t first, std::size_t last) {
    const double each = (1 / rows) + (all > 0 ? distance(known[first]) / all : 0);
    runs.push_back({known[first], last - first, static_cast<double>(last - first) * each});
  });
  return runs;
}

std::vector<double> edges_of(const std::vector<Run>& runs, std::size_t most,
                             std::size_t fewest_rows) {
  Run left{};
  for (const Run& run : runs) left = {0, left.rows + run.rows, left.weight + run.weight};
  std::vector<double> edges;
  Run bin{};
  for (std::size_t i = 0; i + 1 < runs.size() && edges.size() + 1 < most; ++i) {
    bin = {0, bin.rows + runs[i].rows, bin.weight + runs[i].weight};
    const double share = left.weight / static_cast<double>(most - edges.size());
    const bool full = runs.size() <= most || std::max(bin.weight, runs[i + 1].weight) >= share;
    if (!full || bin.rows < fewest_rows || left.rows - bin.rows < fewest_rows) continue;
    const double middle = std::midpoint(runs[i].value, runs[i + 1].value);
    edges.push_back(middle < runs[i + 1].value ? middle : runs[i].value);
    left = {0, left.rows - bin.rows, left.weight - bin.weight};
    bin = {};
  }
  return edges;
}

// Numbers the commonest that have enough rows, and gives all others the next number.
Symbols ranks_of(const std::vector<double>& counts, std::size_t most, std::size_t fewest_rows) {
  std::vector<std::size_t> order = columns::every_place(counts.size());
  std::erase_if(order, [&](std::size_t i) { return counts[i] < static_cast<double>(fewest_rows); });
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) { return counts[i]; });
  order.resize(std::min(order.size(), most - 1));
  Symbols ranks(counts.size() + 1, static_cast<Symbol>(order.size()));
  for (Symbol rank = 0; rank < order.size(); ++rank) ranks[order[rank]] = rank;
  return ranks;
}

columns::Groups groups_of(const Symbols& symbols) {
  return columns::groups_of_codes(std::vector<double>(symbols.begin(), symbols.end()));
}

}  // namespace

std::vector<Field> fields_of(FrameView frame) {
  std::vector<Field> fields;
  for (const ColumnView column : frame) {
    if (!column.marks_gaps()) fields.push_back({column, std::vector<bool>(frame.rows())});
  }
  for (std::size_t i = 0; i < frame.columns(); ++i) {
    if (!frame[i].marks_gaps()) continue;
    const std::string name = columns::marked_name(frame[i]);
    const auto field = std::ranges::find_if(
        fields, [&](const Field& one) { return one.column.raw().name == name; });
    if (field == fields.end()) continue;
    field->gaps = columns::gap_rows(frame.slice_columns(i, 1));
    field->marked = true;
  }
  return fields;
}

Symbols Scale::symbols_of(const Field& field) const {
  Symbols symbols(field.gaps.size(), gap());
  for (std::size_t row = 0; row < symbols.size(); ++row) {
    if (field.gaps[row]) continue;
    symbols[row] = numeric ? static_cast<Symbol>(
                                 std::ranges::lower_bound(edges, field.column[row]) - edges.begin())
                           : of_code[std::min(field.column.code(row), of_code.size() - 1)];
  }
  return symbols;
}

void Scale::check() const {
  require_sound(numeric ? known == edges.size() + 1 && std::ranges::is_sorted(edges)
                        : !of_code.empty() && known <= of_code.size() &&
                              std::ranges::max(of_code) < known);
}

Scale scale_of(const Field& field, std::size_t most, std::size_t fewest_rows) {
  Scale scale{.numeric = !field.column.categorical()};
  if (scale.numeric) {
    scale.edges = edges_of(runs_of(field), most, fewest_rows);
    scale.known = static_cast<Symbol>(scale.edges.size() + 1);
    return scale;
  }
  std::vector<double> counts(field.column.level_count());
  for (const std::size_t row : columns::rows_unless(field.gaps)) ++counts[field.column.code(row)];
  scale.of_code = ranks_of(counts, most, fewest_rows);
  scale.known = scale.of_code.back() + 1;
  return scale;
}

std::vector<double> counts_of(const Symbols& symbols, std::size_t count) {
  std::vector<double> counts(count);
  for (const Symbol symbol : symbols) ++counts[symbol];
  return counts;
}

columns::Groups classes_of(FrameView frame, std::size_t bins, std::size_t most) {
  columns::Groups classes = columns::one_group(frame.rows());
  for (const Field& field : fields_of(frame)) {
    const std::size_t symbols = field.column.categorical() ? field.column.level_count() + 1 : bins;
    classes = columns::crossed(classes, groups_of(scale_of(field, symbols, 1).symbols_of(field)));
  }
  if (classes.count <= most) return classes;
  const Symbols ranks = ranks_of(counts_of(classes.of_row, classes.count), most, 1);
  for (Symbol& symbol : classes.of_row) symbol = ranks[symbol];
  return groups_of(classes.of_row);
}

}  // namespace leaklab::resample
