#include "dependent/likeness.hpp"

#include <cmath>
#include <numeric>

#include "columns/order.hpp"
#include "columns/transform.hpp"
#include "linear/matrix.hpp"

namespace leaklab::dependent {
namespace {

// These bound the cost on a large table.
constexpr std::size_t most_pairs = 20'000;
constexpr std::size_t most_columns = 64;
constexpr std::size_t most_class_traits = 4;

// The chance correlations of many more would add up.
constexpr std::size_t most_counted_columns = 8;

Frame spaced_columns(FrameView frame) {
  const std::size_t count = std::min(frame.columns(), most_columns);
  Frame spaced;
  for (std::size_t i = 0; i < count; ++i) spaced.borrow(frame[i * frame.columns() / count]);
  return spaced;
}

// From 0 to 1.
std::vector<double> middle_ranks(columns::Values values) {
  const columns::Sorted order = columns::sorted(values);
  std::vector<double> ranks(values.size());
  columns::for_each_run(order.values, [&](std::size_t first, std::size_t last) {
    const double rank = static_cast<double>(first + last) / static_cast<double>(2 * ranks.size());
    for (std::size_t i = first; i < last; ++i) ranks[order.rows[i]] = rank;
  });
  return ranks;
}

columns::Table commonest_classes(const columns::Groups& classes, std::size_t most) {
  const std::vector<Row> sizes = columns::sizes(classes);
  std::vector<Row> by_size(classes.count);
  std::iota(by_size.begin(), by_size.end(), Row{0});
  std::ranges::stable_sort(by_size, std::greater{}, [&](Row label) { return sizes[label]; });
  columns::Table members;
  for (const Row label : std::span(by_size).first(std::min(most, classes.count - 1))) {
    std::ranges::transform(classes.of_row, std::back_inserter(members.emplace_back()),
                           [&](Row own) { return own == label; });
  }
  return members;
}

void centre_within(const columns::Groups& groups, std::vector<double>& values) {
  const std::vector<Row> sizes = columns::sizes(groups);
  std::vector<double> sums(groups.count);
  for (std::size_t row = 0; row < values.size(); ++row) sums[groups.of_row[row]] += values[row];
  for (std::size_t row = 0; row < values.size(); ++row) {
    values[row] -= sums[groups.of_row[row]] / sizes[groups.of_row[row]];
  }
}

double correlation_of(const std::vector<double>& trait, const Pairs& pairs) {
  double products = 0;
  double squares = 0;
  for (std::size_t i = 0; i < pairs.size(); i += 1 + (pairs.size() / most_pairs)) {
    const double first = trait[pairs[i].first];
    const double second = trait[pairs[i].second];
    products += 2 * first * second;
    squares += (first * first) + (second * second);
  }
  return squares > 0 ? products / squares : 0;
}

columns::Table as_numbers(FrameView frame) {
  constexpr std::size_t most_classes = 32;
  columns::Table table;
  for (const ColumnView column : frame) {
    if (!column.categorical()) {
      table.push_back(columns::standardised(column.values()));
      continue;
    }
    for (const auto& members :
         commonest_classes(columns::groups_of_codes(column.values()), most_classes)) {
      table.push_back(columns::standardised(members));
    }
  }
  return table;
}

// How far rows are from the next, and from one `far` rows on.
struct Steps {
  double near = 0;
  double far = 0;
  double squares = 0;  // of the differences of the two
  double count = 0;

  // Part `dependent_rows` measures what these two limits find, and their false alarms.
  [[nodiscard]] bool grow(double share) const { return far - near > share * far; }
  [[nodiscard]] bool clearly_grow() const {
    return grow(0.08) && far - near > 4 * std::sqrt(squares);
  }
};

Steps steps_of(columns::Values values, bool categorical, std::size_t far,
               const columns::Views& runs) {
  const auto distance = [&](std::size_t first, std::size_t second) {
    const double gap = std::abs(values[first] - values[second]);
    return categorical ? std::min(gap, 1.0) : gap;
  };
  Steps steps;
  for (std::size_t row = 0; row + far < values.size(); ++row) {
    const auto changes = [&](columns::Values run) { return run[row] != run[row + far]; };
    if (!runs.empty() && std::ranges::any_of(runs, changes)) continue;
    const double near_step = distance(row, row + 1);
    const double far_step = distance(row, row + far);
    steps.near += near_step;
    steps.far += far_step;
    steps.squares += (far_step - near_step) * (far_step - near_step);
    ++steps.count;
  }
  return steps;
}

// Whether a given column names the runs that the rows come in, which are then accounted for.
bool names_runs(const ColumnView& column) {
  if (column.type() == ColumnType::continuous) return false;
  const auto values = column.values();
  std::size_t changes = 0;
  for (std::size_t row = 1; row < values.size(); ++row) changes += values[row] != values[row - 1];
  return column.categorical() ? changes < column.level_count()
                              : 2 * changes < values.size() && std::ranges::is_sorted(values);
}

}  // namespace

Pairs pairs_in_groups(const columns::Groups& groups) {
  const columns::Members members(groups);
  Pairs pairs;
  for (std::size_t group = 0; group < groups.count; ++group) {
    const auto rows = members[group];
    for (std::size_t i = 0; rows.size() > 1 && i < rows.size(); ++i) {
      const std::size_t step = 1 + (columns::scrambled(rows[i]) % (rows.size() - 1));
      pairs.emplace_back(rows[i], rows[(i + step) % rows.size()]);
    }
  }
  return pairs;
}

Timeline::Timeline(std::span<const std::int64_t> times) : times_(times), in_order_(times.size()) {
  std::iota(in_order_.begin(), in_order_.end(), Row{0});
  if (!std::ranges::is_sorted(times))
    std::ranges::sort(in_order_, {}, [&](Row row) { return times[row]; });
}

Pairs Timeline::pairs_at(std::int64_t lag) const {
  Pairs pairs;
  auto later = in_order_.begin();
  for (const Row row : in_order_) {
    while (later != in_order_.end() && times_[*later] < times_[row] + lag) ++later;
    if (later != in_order_.end() && times_[*later] == times_[row] + lag)
      pairs.emplace_back(row, *later);
  }
  return pairs;
}

Likeness::Likeness(FrameView frame, const columns::Groups* within) {
  for (const ColumnView column : spaced_columns(frame)) {
    if (columns::is_constant(column.values())) continue;
    Column& own = columns_.emplace_back();
    if (column.categorical()) {
      const columns::Groups classes = columns::groups_of_codes(column.values());
      own.traits = commonest_classes(classes, most_class_traits);
      double agreeing = 0;
      for (const double size : columns::sizes(classes)) agreeing += size * size;
      own.freedom = (std::pow(static_cast<double>(frame.rows()), 2) / agreeing) - 1;
    } else {
      own.traits.assign(2, middle_ranks(column.values()));
      if (within != nullptr) centre_within(*within, own.traits[1]);
      for (double& rank : own.traits[1]) rank = std::abs(rank - (within == nullptr ? 0.5 : 0));
    }
    for (std::vector<double>& trait : own.traits) {
      if (within != nullptr) centre_within(*within, trait);
      trait = columns::standardised(trait);
    }
  }
}

Alike Likeness::of(const Pairs& pairs) const {
  constexpr double most_square = 0.999;
  Alike alike;
  std::vector<double> excesses;
  for (const Column& column : columns_) {
    double square = 0;
    double mean_square = 0;
    for (const std::vector<double>& trait : column.traits) {
      const double own = std::min(std::pow(correlation_of(trait, pairs), 2), most_square);
      square = std::max(square, own);
      mean_square += own / static_cast<double>(column.traits.size());
    }
    alike.correlation = std::max(alike.correlation, std::sqrt(square));
    excesses.push_back(std::max(square / (1 - square), column.freedom * mean_square));
  }
  std::ranges::sort(excesses, std::greater{});
  excesses.resize(std::min(excesses.size(), most_counted_columns));
  for (const double excess : excesses) alike.excess += excess * (1 + alike.excess);
  return alike;
}

Frame unexplained(FrameView target, FrameView given) {
  columns::Table basis;
  const auto remove_basis = [&](std::vector<double>& values) {
    for (const std::vector<double>& direction : basis) {
      const double along = linear::dot(values, direction);
      for (std::size_t row = 0; row < values.size(); ++row) values[row] -= along * direction[row];
    }
  };
  for (std::vector<double>& values : as_numbers(spaced_columns(given))) {
    remove_basis(values);
    const double length = std::sqrt(linear::dot(values, values));
    if (length < 1e-6) continue;
    for (double& value : values) value /= length;
    basis.push_back(std::move(values));
  }
  Frame left;
  for (std::vector<double>& values : as_numbers(spaced_columns(target))) {
    remove_basis(values);
    left.add("", std::move(values));
  }
  return left;
}

bool looks_dependent(FrameView side, FrameView given) {
  const FrameView first = side.head(most_pairs);
  const auto rows = static_cast<double>(first.rows());
  // Sorting leaves a trend, which over so few rows is small beside the noise.
  const auto far = static_cast<std::size_t>(std::max(4.0, std::sqrt(rows) / 2));
  columns::Views runs;
  for (const ColumnView column : given) {
    if (names_runs(column)) runs.push_back(column.values());
  }
  for (const ColumnView column : spaced_columns(first)) {
    Steps steps = steps_of(column.values(), column.categorical(), far, runs);
    if (!steps.grow(0.04)) continue;
    // What the far steps would be if the column itself were sorted.
    double if_sorted = steps.count * static_cast<double>(far) / rows;
    if (column.categorical()) {
      if_sorted *= static_cast<double>(columns::groups_of_codes(column.values()).count - 1);
    } else {
      steps = steps_of(middle_ranks(column.values()), false, far, runs);
    }
    if (steps.clearly_grow() && steps.far > 2.5 * if_sorted) return true;
  }
  return false;
}

}  // namespace leaklab::dependent
