#include "neighbours/strips.hpp"

#include <array>
#include <cmath>
#include <limits>

namespace leaklab::neighbours {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// The k least of the distances offered, for any k up to Slots. With a fixed size they stay in
// registers, and an offer takes no branch.
template <std::size_t Slots>
class Least {
 public:
  explicit Least(std::size_t k) {
    for (std::size_t i = 0; i < Slots; ++i) ascending_[i] = i + k < Slots ? 0 : infinity;
  }

  [[nodiscard]] double kth() const { return ascending_.back(); }

  void offer(double distance) {
    for (std::size_t i = Slots - 1; i > 0; --i) {
      const double shifted = ascending_[i - 1] > distance ? ascending_[i - 1] : distance;
      ascending_[i] = ascending_[i] < shifted ? ascending_[i] : shifted;
    }
    ascending_[0] = ascending_[0] < distance ? ascending_[0] : distance;
  }

 private:
  std::array<double, Slots> ascending_{};
};

struct Point {
  double x = 0;
  double y = 0;
  Row row = 0;
};

struct Found {
  double distance;
  std::size_t steps;
};

class Strips {
 public:
  Strips(const columns::Sorted& x, const columns::Sorted& y, std::size_t k)
      : x_(x.values),
        k_(k),
        // Among evenly spread points, a strip is then about two neighbourhoods wide.
        width_(static_cast<std::size_t>(2 * std::sqrt(static_cast<double>(x_.size() * k)))),
        count_((x_.size() + width_ - 1) / width_),
        points_(x_.size() + 2 * count_) {
    std::vector<Row> rank_in_x(x_.size());
    for (Row rank = 0; rank < x_.size(); ++rank) rank_in_x[x.rows[rank]] = rank;
    const std::vector<Row> ranks = columns::gather<Row>(rank_in_x, y.rows);

    std::vector<std::size_t> next(count_);
    for (std::size_t strip = 0; strip < count_; ++strip) {
      next[strip] = begin(strip);
      points_[begin(strip) - 1].y = -infinity;
      points_[end(strip)].y = infinity;
    }
    // A point holds its rank in x at first. That lets each strip fetch its x from one short range.
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      points_[next[ranks[i] / static_cast<Row>(width_)]++] = {0, y.values[i], ranks[i]};
    }
    for (std::size_t strip = 0; strip < count_; ++strip) {
      for (std::size_t i = begin(strip); i < end(strip); ++i) {
        points_[i].x = x_[points_[i].row];
        points_[i].row = x.rows[points_[i].row];
      }
    }
  }

  template <std::size_t Slots>
  [[nodiscard]] std::optional<std::vector<double>> kth_distances(const Workers& workers) const {
    if (!is_quick<Slots>()) return std::nullopt;
    std::vector<double> distances(x_.size());
    workers.for_chunks(count_, 8, [&](std::size_t first, std::size_t last) {
      std::vector<double> found(width_);
      for (std::size_t strip = first; strip < last; ++strip) {
        const std::size_t size = end(strip) - begin(strip);
        for (std::size_t i = 0; i < size; ++i) {
          found[i] = search<Slots>(strip, begin(strip) + i).distance;
        }
        for (std::size_t i = 0; i < size; ++i) distances[points_[begin(strip) + i].row] = found[i];
      }
    });
    return distances;
  }

 private:
  // Each strip lies between two sentinels at y = ±∞, which end a scan.
  [[nodiscard]] std::size_t begin(std::size_t strip) const { return strip * (width_ + 2) + 1; }
  [[nodiscard]] std::size_t end(std::size_t strip) const {
    return begin(strip) + std::min(width_, x_.size() - strip * width_);
  }

  template <std::size_t Slots>
  [[nodiscard]] bool is_quick() const {
    constexpr std::size_t trials = 64;
    std::size_t steps = 0;
    for (std::size_t trial = 0; trial < trials; ++trial) {
      const std::size_t rank = (2 * trial + 1) * x_.size() / (2 * trials);
      const std::size_t strip = rank / width_;
      steps += search<Slots>(strip, begin(strip) + rank % width_).steps;
    }
    return steps < trials * (50 + 5 * k_);
  }

  [[nodiscard]] const Point* first_at_or_above(std::size_t strip, double y) const {
    const Point* found = &points_[begin(strip)];
    for (std::size_t length = end(strip) - begin(strip); length > 0; length /= 2) {
      found += static_cast<std::size_t>(found[length / 2].y < y) * (length - length / 2);
    }
    return found;
  }

  // Walks up and down at once until y alone rules out both directions. A direction that has stopped
  // offers its point again, which is too far to matter. Gives the number of steps.
  template <std::size_t Slots>
  static std::size_t scan(const Point& query, const Point* down, const Point* up,
                          Least<Slots>& least) {
    for (std::size_t steps = 1;; ++steps) {
      const double fall = query.y - down->y;
      const double rise = up->y - query.y;
      const double limit = least.kth();
      if (std::min(fall, rise) >= limit) return steps;
      least.offer(std::max(fall, std::abs(down->x - query.x)));
      least.offer(std::max(rise, std::abs(up->x - query.x)));
      down -= static_cast<std::ptrdiff_t>(fall < limit);
      up += static_cast<std::ptrdiff_t>(rise < limit);
    }
  }

  template <std::size_t Slots>
  [[nodiscard]] Found search(std::size_t home, std::size_t position) const {
    constexpr std::size_t steps_to_enter = 5;
    const Point& query = points_[position];
    Least<Slots> least(k_);
    std::size_t steps = scan(query, &query - 1, &query + 1, least);
    // The strips from `left` to `right` are done; the nearer one beside them comes next.
    for (std::size_t left = home, right = home;;) {
      const double left_gap = left > 0 ? query.x - x_[left * width_ - 1] : infinity;
      const double right_gap = right + 1 < count_ ? x_[(right + 1) * width_] - query.x : infinity;
      if (std::min(left_gap, right_gap) >= least.kth()) return {least.kth(), steps};
      const Point* up = first_at_or_above(left_gap < right_gap ? --left : ++right, query.y);
      steps += steps_to_enter + scan(query, up - 1, up, least);
    }
  }

  columns::Values x_;
  std::size_t k_;
  std::size_t width_;
  std::size_t count_;
  std::vector<Point> points_;
};

}  // namespace

std::optional<std::vector<double>> kth_distances_in_strips(Axis& x, Axis& y, std::size_t k,
                                                           const Workers& workers) {
  if (k > 12) return std::nullopt;
  constexpr std::size_t rows_worth_a_thread = 10'000;
  parallel_for(2, x.values().size() < rows_worth_a_thread ? 1 : workers.threads,
               [&](std::size_t axis) { (axis == 0 ? x : y).sorted(); });
  const Strips strips(x.sorted(), y.sorted(), k);
  if (k <= 3) return strips.kth_distances<3>(workers);
  return k <= 6 ? strips.kth_distances<6>(workers) : strips.kth_distances<12>(workers);
}

}  // namespace leaklab::neighbours
