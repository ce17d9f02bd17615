#include "audit/trial.hpp"
#include "tables/numbers.hpp"
#include "text/nearest.hpp"
#include "text/values.hpp"

namespace leaklab::audit {
namespace {

using Names = std::vector<std::string>;
using Row = std::vector<double>;
using Neighbours = Claim::Neighbours;

std::string column_name(std::size_t index, std::size_t count) {
  return count == 1 ? "x" : "x" + std::to_string(index + 1);
}

void add_numbers(Frame& pair, const std::string& name, double first, double second) {
  const bool whole = first == std::floor(first) && second == std::floor(second);
  pair.add(name, {first, second}, whole ? ColumnType::integer : ColumnType::continuous);
}

Frame declared_shape(const Value& settings) {
  Frame shape;
  for (const char* key : {"bounds", "categories"}) {
    const Value* table = settings.find(key);
    for (std::size_t i = 0; table != nullptr && i < table->keys().size(); ++i) {
      const std::vector<Value>& items = table->items()[i].items();
      if (items.empty()) continue;
      if (items.front().is_number()) {
        add_numbers(shape, table->keys()[i], items.front().real(), items.back().real());
        continue;
      }
      Names levels;
      for (const Value& item : items) levels.push_back(item.text());
      const auto last = static_cast<double>(levels.size() - 1);
      levels.emplace_back("(unlisted)");
      shape.add(table->keys()[i], {0, last}, ColumnType::categorical, levels);
    }
  }
  return shape;
}

// `ends(i)` gives the two values of column i.
template <class Ends>
Frame pair_like(FrameView shape, const Ends& ends) {
  Frame pair;
  for (std::size_t i = 0; i < shape.columns(); ++i) {
    const Row values = ends(i);
    if (shape[i].categorical()) {
      pair.add(shape[i].name(), values, ColumnType::categorical, shape[i].levels());
    } else {
      add_numbers(pair, shape[i].name(), values[0], values[1]);
    }
  }
  return pair;
}

// From end to end, crossing over, and far outside, where a mechanism must clamp.
std::vector<Frame> any_pairs(FrameView shape) {
  std::vector<Frame> pairs;
  pairs.emplace_back(shape);
  if (shape.columns() > 1) {
    pairs.push_back(pair_like(shape, [&](std::size_t i) {
      return Row{shape[i][i == 0 ? 1 : 0], shape[i][i == 0 ? 0 : 1]};
    }));
  }
  pairs.push_back(pair_like(shape, [&](std::size_t i) {
    const ColumnView column = shape[i];
    if (column.categorical()) return Row{static_cast<double>(column.level_count() - 1), 0};
    const double far = 1000 * (column[1] - column[0]);
    return Row{column[0] - far, column[1] + far};
  }));
  return pairs;
}

std::vector<Frame> near_pairs(FrameView shape, const Claim& claim) {
  const double reach = claim.sensitivity;
  std::vector<Frame> pairs;
  const auto add = [&](const auto& ends) { pairs.push_back(pair_like(shape, ends)); };
  if (shape.columns() == 1) {
    // Special cases hide around zero.
    for (const double start : {0, 1, -1, 100}) {
      add([&](std::size_t) { return Row{start * reach, (start + 1) * reach}; });
    }
    return pairs;
  }
  const auto columns = static_cast<double>(shape.columns());
  double each = reach;
  if (claim.neighbours == Neighbours::l1) each /= columns;
  if (claim.neighbours == Neighbours::l2) each /= std::sqrt(columns);
  add([&](std::size_t) { return Row{0, each}; });
  add([&](std::size_t i) { return i == 0 ? Row{0, each} : Row{each, 0}; });
  add([&](std::size_t i) { return Row{0, i == 0 ? reach : 0}; });
  return pairs;
}

}  // namespace

std::vector<Frame> usual_shapes(const Value& settings) {
  std::vector<Frame> shapes;
  shapes.push_back(declared_shape(settings));
  if (shapes.front().columns() > 0) return shapes;
  shapes.clear();
  for (const std::size_t columns : {1, 2, 5}) {
    Frame& shape = shapes.emplace_back();
    for (std::size_t i = 0; i < columns; ++i) add_numbers(shape, column_name(i, columns), 0, 1);
  }
  for (const Names& levels : {Names{"a", "b"}, Names{"a", "b", "c", "d", "e"}}) {
    shapes.emplace_back().add("x", {0, 1}, ColumnType::categorical, levels);
  }
  return shapes;
}

std::vector<Frame> usual_pairs(FrameView shape, const Claim& claim) {
  bool numeric = true;
  for (const ColumnView column : shape) numeric = numeric && !column.categorical();
  return numeric && claim.neighbours != Neighbours::any ? near_pairs(shape, claim)
                                                        : any_pairs(shape);
}

Frame typed_pair(const Names& first, const Names& second, const Value& settings) {
  host::need(!first.empty() && first.size() == second.size(),
             "‹inputs› takes two rows of equal length, such as 0,1 1,0");
  const Names declared = declared_shape(settings).view().names();
  Frame pair;
  for (std::size_t i = 0; i < first.size(); ++i) {
    const std::string name =
        declared.size() == first.size() ? declared[i] : column_name(i, first.size());
    const auto left = tables::parse_plain_number(first[i], '.');
    const auto right = tables::parse_plain_number(second[i], '.');
    if (left && right) {
      add_numbers(pair, name, *left, *right);
    } else if (first[i] == second[i]) {
      pair.add(name, {0, 0}, ColumnType::categorical, {first[i]});
    } else {
      pair.add(name, {0, 1}, ColumnType::categorical, {first[i], second[i]});
    }
  }
  return pair;
}

std::string pair_text(FrameView pair) {
  Names rows;
  for (const std::size_t row : {0, 1}) {
    Names cells;
    for (const ColumnView column : pair) {
      const double shown = std::round(column[row] * 1e4) / 1e4;
      cells.push_back(column.categorical()
                          ? column.level(column.code(row))
                          : host::to_display(std::abs(shown) < 0.01 ? column[row] : shown));
    }
    rows.push_back(cells.size() == 1 ? cells.front() : "(" + host::joined(cells) + ")");
  }
  return host::joined(rows, " and ");
}

}  // namespace leaklab::audit
