#include "neighbours/line.hpp"

#include <array>
#include <limits>

namespace leaklab::neighbours {
namespace {

using columns::Values;

// Searches that run side by side, so that each one's loads overlap with the others'.
constexpr std::size_t batch = 16;
constexpr std::size_t chunk_rows = 1024 * batch;

using Batch = std::array<double, batch>;
using Positions = std::array<std::size_t, batch>;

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

// For each query, the first position in [first, last] whose value minus the centre is not below
// the offset. It is a binary search with no branch on the data, so none is mispredicted.
Positions first_reaching(Values line, std::size_t first, std::size_t last, const Batch& centres,
                         const Batch& offsets) {
  Positions found{};
  found.fill(first);
  for (std::size_t length = last - first; length > 0; length /= 2) {
    const std::size_t middle = length / 2;
    const std::size_t skip = length - middle;
    for (std::size_t i = 0; i < batch; ++i) {
      found[i] += line[found[i] + middle] - centres[i] < offsets[i] ? skip : 0;
    }
  }
  return found;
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

// A stretch of the line that holds every value within `reach` of the positions `first` to `last`.
std::pair<std::size_t, std::size_t> window(Values line, std::size_t first, std::size_t last,
                                           double reach) {
  std::size_t below = 256;
  while (below < first && line[first] - line[first - below] <= reach) below *= 2;
  std::size_t above = 256;
  while (last + above < line.size() && line[last + above] - line[last] <= reach) above *= 2;
  return {first - std::min(first, below), std::min(line.size(), last + above)};
}

void count_batch(Values line, std::size_t first, Values radii, std::span<Count> counts) {
  Batch centres{};
  Batch below{};
  Batch above{};
  double reach = 0;
  for (std::size_t i = 0; i < radii.size(); ++i) {
    centres[i] = line[first + i];
    below[i] = -outer_edge(radii[i]);
    above[i] = inner_edge(radii[i]);
    reach = std::max(reach, -below[i]);
  }
  const auto [start, stop] = window(line, first, first + radii.size() - 1, reach);
  const Positions lower_shell = first_reaching(line, start, stop, centres, below);
  const Positions upper_shell = first_reaching(line, start, stop, centres, above);
  for (std::size_t i = 0; i < radii.size(); ++i) {
    if (radii[i] < 0) continue;
    const std::size_t end =
        past_shell(line, upper_shell[i], [&](double x) { return x - centres[i] <= -below[i]; });
    // At radius 0 the two shells are one, and nothing is inside.
    const std::size_t core =
        radii[i] == 0 ? upper_shell[i] : past_shell(line, lower_shell[i], [&](double x) {
          return centres[i] - x >= above[i];
        });
    const auto inside = static_cast<Row>(upper_shell[i] - core);
    counts[i] = without_self({inside, static_cast<Row>(end - lower_shell[i]) - inside}, radii[i]);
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
  workers.for_chunks(radii.size(), chunk_rows, [&](std::size_t first, std::size_t last) {
    // Gathering and scattering in loops of their own lets their cache misses overlap.
    const auto rows = std::span(line.rows).subspan(first, last - first);
    const std::vector<double> own_radii = columns::gather(radii, rows);
    std::vector<Count> own_counts(rows.size());
    for (std::size_t i = 0; i < rows.size(); i += batch) {
      const std::size_t size = std::min(batch, rows.size() - i);
      count_batch(line.values, first + i, Values(own_radii).subspan(i, size),
                  std::span(own_counts).subspan(i, size));
    }
    for (std::size_t i = 0; i < rows.size(); ++i) counts[rows[i]] = own_counts[i];
  });
  return counts;
}

}  // namespace leaklab::neighbours
