#include "neighbours/line.hpp"

#include <array>
#include <limits>

#include "neighbours/line_scan.hpp"

namespace leaklab::neighbours {
namespace {

using columns::Values;

constexpr std::size_t batch = 64;
template <class Value>
using Batch = std::array<Value, batch>;

// The first position from `start` on at which `holds` fails, in time logarithmic in the distance.
template <class Predicate>
std::size_t gallop(Values line, std::size_t start, Predicate holds) {
  std::size_t step = 1;
  while (start + step <= line.size() && holds(line[start + step - 1])) {
    start += step;
    step *= 2;
  }
  const Values rest = line.subspan(start, std::min(step - 1, line.size() - start));
  return start + static_cast<std::size_t>(std::ranges::partition_point(rest, holds) - rest.begin());
}

// From the first value that may be in a shell, the first that is past it. A shell seldom holds more
// than one value, so the first step takes no branch.
template <class Predicate>
std::size_t past_shell(Values line, std::size_t start, Predicate in_shell) {
  if (start == line.size()) return start;
  start += static_cast<std::size_t>(in_shell(line[start]));
  if (start == line.size() || !in_shell(line[start])) return start;
  return gallop(line, start, in_shell);
}

// Finds values among sorted ones in about four steps, from a table of where equal cells start.
class Directory {
 public:
  explicit Directory(Values line) : line_(line) {
    constexpr std::size_t most_cells = 1U << 30U;
    cells_ = {line, std::vector<Row>(std::min(line.size(), most_cells) + 2)};
    // The extremes go into the end cells, so that outliers do not stretch the others.
    cells_.low = line[line.size() / 1000];
    const double range = line[line.size() - 1 - line.size() / 1000] - cells_.low;
    cells_.last = static_cast<double>(cells_.starts.size() - 2);
    cells_.scale = range > 1e-200 ? cells_.last / range : 0;
    // A cell starts after the last value of any before it.
    for (Row position = 0; position < line.size(); ++position)
      cells_.starts[cells_.of(line[position]) + 1] = position + 1;
    Row start = 0;
    for (Row& own : cells_.starts) own = start = std::max(start, own);
  }

  [[nodiscard]] const LineCells& cells() const { return cells_; }

  // For each query, the first position whose value minus the centre is at least the offset. The
  // searches advance together and take no branch on the values, so that their waits overlap.
  [[nodiscard]] Batch<Row> first_reaching(const Batch<double>& centres,
                                          const Batch<double>& offsets) const {
    Batch<Row> found;
    Row longest = 0;
    for (std::size_t i = 0; i < batch; ++i) found[i] = cells_.of(centres[i] + offsets[i]);
    for (Row& position : found) {
      longest = std::max(longest, cells_.starts[position + 1] - cells_.starts[position]);
      position = cells_.starts[position];
    }
    const auto size = static_cast<Row>(line_.size());
    for (Row& position : found) position = std::min(position, size - longest);
    for (Row length = longest; length > 0; length /= 2) {
      const double* middle = line_.data() + length / 2;
      const Row skip = length - length / 2;
      for (std::size_t i = 0; i < batch; ++i) {
        found[i] += static_cast<Row>(middle[found[i]] - centres[i] < offsets[i]) * skip;
      }
    }
    // Rounding may have chosen the wrong cell.
    for (std::size_t i = 0; i < batch; ++i) {
      const auto is_short = [&](double value) { return value - centres[i] < offsets[i]; };
      if ((found[i] > 0 && !is_short(line_[found[i] - 1])) ||
          (found[i] < size && is_short(line_[found[i]]))) {
        found[i] = static_cast<Row>(std::ranges::partition_point(line_, is_short) - line_.begin());
      }
    }
    return found;
  }

 private:
  Values line_;
  LineCells cells_;
};

// The reach around `centre`, from where its two shells start.
Reach reach_from(Values line, double centre, double radius, std::size_t lower, std::size_t upper) {
  const std::size_t end =
      past_shell(line, upper, [=](double x) { return x - centre <= outer_edge(radius); });
  // At radius 0 the two shells are one, and nothing is inside.
  const std::size_t core = radius == 0 ? upper : past_shell(line, lower, [=](double x) {
    return centre - x >= inner_edge(radius);
  });
  return {static_cast<Row>(lower), static_cast<Row>(core), static_cast<Row>(upper),
          static_cast<Row>(end)};
}

// The reaches around up to one batch of the values from position `first` on.
void search_batch(const Directory& directory, Values line, std::size_t first, Values radii,
                  std::span<const Row> chosen, std::span<Reach> reaches) {
  Batch<double> centres{};
  Batch<double> below{};
  Batch<double> above{};
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    centres[i] = line[first + chosen[i]];
    below[i] = -outer_edge(radii[chosen[i]]);
    above[i] = inner_edge(radii[chosen[i]]);
  }
  const Batch<Row> lower = directory.first_reaching(centres, below);
  const Batch<Row> upper = directory.first_reaching(centres, above);
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    reaches[chosen[i]] = reach_from(line, centres[i], radii[chosen[i]], lower[i], upper[i]);
  }
}

// For each row, what `make` makes of its reach and its radius.
template <class Result, class Make>
std::vector<Result> around_each(const columns::Sorted& line, Values radii, const Workers& workers,
                                Make make) {
  std::vector<Result> results(radii.size());
  const Directory directory(line.values);
  workers.for_chunks(radii.size(), 32 * batch, [&](std::size_t first, std::size_t last) {
    // Gathering and scattering in loops of their own lets their cache misses overlap.
    const auto rows = std::span(line.rows).subspan(first, last - first);
    const std::vector<double> own_radii = columns::gather(radii, rows);
    std::vector<Reach> reaches(rows.size());
    std::vector<Row> open;
    glance_at_line(directory.cells(), first, own_radii, reaches, open);
    for (std::size_t i = 0; i < open.size(); i += batch) {
      search_batch(directory, line.values, first, own_radii,
                   std::span(open).subspan(i, std::min(batch, open.size() - i)), reaches);
    }
    for (std::size_t i = 0; i < rows.size(); ++i) results[rows[i]] = make(reaches[i], own_radii[i]);
  });
  return results;
}

bool knows_reaches(const Axis& axis, Values radii) {
  return std::ranges::equal(radii, axis.radii,
                            [](double asked, double known) { return asked == known || asked < 0; });
}

}  // namespace

std::vector<double> kth_distances_on_line(const columns::Sorted& line, std::size_t k) {
  const std::vector<double>& x = line.values;
  std::vector<double> distances(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    // A value and its k nearest are k + 1 consecutive values: take the tightest such run.
    double best = std::numeric_limits<double>::infinity();
    for (std::size_t first = i - std::min(i, k); first <= i && first + k < x.size(); ++first) {
      best = std::min(best, std::max(x[i] - x[first], x[first + k] - x[i]));
    }
    distances[line.rows[i]] = best;
  }
  return distances;
}

const std::vector<Reach>& reaches_on_line(Axis& axis, Values radii, const Workers& workers) {
  if (knows_reaches(axis, radii)) return axis.reaches;
  axis.reaches =
      around_each<Reach>(axis.sorted(), radii, workers, [](Reach reach, double) { return reach; });
  axis.radii.assign(radii.begin(), radii.end());
  return axis.reaches;
}

std::vector<Count> count_on_line(Axis& axis, Values radii, const Workers& workers) {
  const auto count = [](Reach reach, double radius) { return count_within(reach, radius); };
  if (!knows_reaches(axis, radii)) return around_each<Count>(axis.sorted(), radii, workers, count);
  std::vector<Count> counts(radii.size());
  std::ranges::transform(axis.reaches, radii, counts.begin(), count);
  return counts;
}

}  // namespace leaklab::neighbours
