#include "neighbours/line.hpp"

#include <array>
#include <limits>
#include <numeric>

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
  explicit Directory(Values line) : line_(line), starts_(line.size() / 2 + 2) {
    // The extremes go into the end cells, so that outliers do not stretch the others.
    low_ = line[line.size() / 1000];
    const double range = line[line.size() - 1 - line.size() / 1000] - low_;
    last_cell_ = static_cast<double>(starts_.size() - 2);
    scale_ = range > 1e-200 ? last_cell_ / range : 0;
    for (const double value : line) ++starts_[cell_of(value) + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  }

  // For each query, the first position whose value minus the centre is at least the offset. The
  // searches advance together and take no branch on the values, so that their waits overlap.
  [[nodiscard]] Batch<Row> first_reaching(const Batch<double>& centres,
                                          const Batch<double>& offsets) const {
    Batch<Row> found;
    Row longest = 0;
    for (std::size_t i = 0; i < batch; ++i) found[i] = cell_of(centres[i] + offsets[i]);
    for (Row& position : found) {
      longest = std::max(longest, starts_[position + 1] - starts_[position]);
      position = starts_[position];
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
  [[nodiscard]] Row cell_of(double value) const {
    return static_cast<Row>(std::min(std::max((value - low_) * scale_, 0.0), last_cell_));
  }

  Values line_;
  std::vector<Row> starts_;
  double low_ = 0;
  double scale_ = 0;
  double last_cell_ = 0;
};

// The count around `centre`, from where its two shells start.
Count count_from(Values line, double centre, double radius, std::size_t lower, std::size_t upper) {
  const std::size_t end =
      past_shell(line, upper, [=](double x) { return x - centre <= outer_edge(radius); });
  // At radius 0 the two shells are one, and nothing is inside.
  const std::size_t core = radius == 0 ? upper : past_shell(line, lower, [=](double x) {
    return centre - x >= inner_edge(radius);
  });
  const auto inside = static_cast<Row>(upper - core);
  return without_self({inside, static_cast<Row>(end - lower) - inside}, radius);
}

// The counts around up to one batch of consecutive values.
void count_batch(const Directory& directory, Values line, std::size_t first, Values radii,
                 std::span<Count> counts) {
  Batch<double> centres{};
  Batch<double> below{};
  Batch<double> above{};
  for (std::size_t i = 0; i < radii.size(); ++i) {
    centres[i] = line[first + i];
    below[i] = -outer_edge(radii[i]);
    above[i] = inner_edge(radii[i]);
  }
  const Batch<Row> lower = directory.first_reaching(centres, below);
  const Batch<Row> upper = directory.first_reaching(centres, above);
  for (std::size_t i = 0; i < radii.size(); ++i) {
    if (radii[i] >= 0) counts[i] = count_from(line, centres[i], radii[i], lower[i], upper[i]);
  }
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

std::vector<Count> count_on_line(const columns::Sorted& line, Values radii,
                                 const Workers& workers) {
  std::vector<Count> counts(radii.size());
  const Directory directory(line.values);
  workers.for_chunks(radii.size(), 64 * batch, [&](std::size_t first, std::size_t last) {
    // Gathering and scattering in loops of their own lets their cache misses overlap.
    const auto rows = std::span(line.rows).subspan(first, last - first);
    const std::vector<double> own_radii = columns::gather(radii, rows);
    std::vector<Count> own_counts(rows.size());
    for (std::size_t i = 0; i < rows.size(); i += batch) {
      const std::size_t size = std::min(batch, rows.size() - i);
      count_batch(directory, line.values, first + i, Values(own_radii).subspan(i, size),
                  std::span(own_counts).subspan(i, size));
    }
    for (std::size_t i = 0; i < rows.size(); ++i) counts[rows[i]] = own_counts[i];
  });
  return counts;
}

}  // namespace leaklab::neighbours
