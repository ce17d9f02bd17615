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

  [[nodiscard]] bool reaches(double gap) const { return gap < kth(); }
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

// Counts the distances offered against one radius.
class Tally {
 public:
  explicit Tally(double radius) : inner_(inner_edge(radius)), outer_(outer_edge(radius)) {}

  [[nodiscard]] bool reaches(double gap) const { return gap <= outer_; }
  [[nodiscard]] Count count() const { return {inside_, within_ - inside_}; }

  void offer(double distance) {
    inside_ += distance < inner_ ? 1 : 0;
    within_ += distance <= outer_ ? 1 : 0;
  }

 private:
  double inner_;
  double outer_;
  Row inside_ = 0;
  Row within_ = 0;
};

}  // namespace

// Searches around the points of one strip, taken in ascending order.
class Strips::Walk {
 public:
  Walk(const Strips& strips, std::size_t home) : strips_(strips), home_(home) {}

  [[nodiscard]] std::size_t steps() const { return steps_; }

  // Offers the collector the distance of every other point that it may reach.
  template <class Collector>
  Collector around(std::size_t position, Collector collector) {
    constexpr std::size_t steps_to_enter = 5;
    const Point query = strips_.points_[position];
    scan(query, home_, position - 1, position + 1, collector);
    // The strips from `left` to `right` are done; the nearer one beside them comes next.
    for (std::size_t left = home_, right = home_;;) {
      const std::size_t width = strips_.width_;
      const double left_gap = left > 0 ? query.x - strips_.x_[left * width - 1] : infinity;
      const double right_gap =
          right + 1 < strips_.count_ ? strips_.x_[(right + 1) * width] - query.x : infinity;
      if (!collector.reaches(std::min(left_gap, right_gap))) return collector;
      const std::size_t strip = left_gap < right_gap ? --left : ++right;
      const std::size_t up = first_at_or_above(strip, query.y);
      scan(query, strip, up - 1, up, collector);
      steps_ += steps_to_enter;
    }
  }

 private:
  std::size_t first_at_or_above(std::size_t strip, double y) {
    const std::vector<Point>& points = strips_.points_;
    // The queries ascend, so in the two adjacent strips the answer only moves up.
    const bool adjacent = strip + 1 == home_ || strip == home_ + 1;
    std::size_t& cursor = cursors_[strip > home_ ? 1 : 0];
    if (adjacent && cursor != 0) {
      while (points[cursor].y < y) ++cursor;
      return cursor;
    }
    std::size_t found = strips_.begin(strip);
    for (std::size_t length = strips_.end(strip) - found; length > 0; length /= 2) {
      found += static_cast<std::size_t>(points[found + length / 2].y < y) * (length - length / 2);
    }
    if (adjacent) cursor = found;
    return found;
  }

  // Walks down and up in step until y alone rules out both directions. No load waits for a
  // comparison, which is worth the few points that one direction visits in vain.
  template <class Collector>
  void scan(Point query, std::size_t strip, std::size_t down, std::size_t up,
            Collector& collector) {
    const Point* points = strips_.points_.data();
    const std::size_t bottom = strips_.begin(strip) - 1;
    const std::size_t top = strips_.end(strip);
    std::size_t steps = 1;
    for (;; ++steps) {
      const double fall = query.y - points[down].y;
      const double rise = points[up].y - query.y;
      if (!collector.reaches(std::min(fall, rise))) break;
      collector.offer(std::max(fall, std::abs(points[down].x - query.x)));
      collector.offer(std::max(rise, std::abs(points[up].x - query.x)));
      down = std::max(down, bottom + 1) - 1;
      up = std::min(up + 1, top);
    }
    steps_ += steps;
  }

  const Strips& strips_;
  std::size_t home_;
  std::array<std::size_t, 2> cursors_{};
  std::size_t steps_ = 0;
};

Strips::Strips(const columns::Sorted& x, const columns::Sorted& y, std::size_t k)
    : x_(x.values),
      k_(k),
      // Among evenly spread points, a strip is then about two neighbourhoods wide.
      width_(static_cast<std::size_t>(2 * std::sqrt(static_cast<double>(x_.size() * k)))),
      count_((x_.size() + width_ - 1) / width_),
      points_(x_.size() + 2 * count_),
      rows_(points_.size()) {
  for (Row rank = 0; rank < x_.size(); ++rank) rows_[x.rows[rank]] = rank;
  const std::vector<Row> ranks_in_x = columns::gather<Row>(rows_, y.rows);

  std::vector<std::size_t> next(count_);
  for (std::size_t strip = 0; strip < count_; ++strip) {
    next[strip] = begin(strip);
    points_[begin(strip) - 1].y = -infinity;
    points_[end(strip)].y = infinity;
  }
  // A point holds its rank in x at first. That lets each strip fetch its x from one short range.
  for (std::size_t i = 0; i < ranks_in_x.size(); ++i) {
    const Row rank = ranks_in_x[i];
    points_[next[rank / static_cast<Row>(width_)]++] = {static_cast<double>(rank), y.values[i]};
  }
  for (std::size_t strip = 0; strip < count_; ++strip) {
    for (std::size_t i = begin(strip); i < end(strip); ++i) {
      const auto rank = static_cast<Row>(points_[i].x);
      points_[i].x = x_[rank];
      rows_[i] = x.rows[rank];
    }
  }
}

template <class Result, class Search>
std::optional<std::vector<Result>> Strips::search_all(const Workers& workers, Search search) const {
  constexpr std::size_t trials = 64;
  std::size_t steps = 0;
  for (std::size_t trial = 0; trial < trials; ++trial) {
    const std::size_t rank = (2 * trial + 1) * x_.size() / (2 * trials);
    Walk walk(*this, rank / width_);
    search(walk, begin(rank / width_) + rank % width_);
    steps += walk.steps();
  }
  if (steps > trials * (100 + 5 * k_)) return std::nullopt;

  std::vector<Result> results(x_.size());
  workers.for_chunks(count_, 8, [&](std::size_t first, std::size_t last) {
    std::vector<Result> found(width_);
    for (std::size_t strip = first; strip < last; ++strip) {
      Walk walk(*this, strip);
      const std::size_t start = begin(strip);
      for (std::size_t i = start; i < end(strip); ++i) found[i - start] = search(walk, i);
      for (std::size_t i = start; i < end(strip); ++i) results[rows_[i]] = found[i - start];
    }
  });
  return results;
}

template <std::size_t Slots>
std::optional<std::vector<double>> Strips::kth_distances_with(const Workers& workers) const {
  return search_all<double>(workers, [&](Walk& walk, std::size_t position) {
    return walk.around(position, Least<Slots>(k_)).kth();
  });
}

std::optional<std::vector<double>> Strips::kth_distances(const Workers& workers) const {
  if (k_ <= 3) return kth_distances_with<3>(workers);
  if (k_ <= 6) return kth_distances_with<6>(workers);
  if (k_ <= 12) return kth_distances_with<12>(workers);
  return std::nullopt;
}

std::optional<std::vector<Count>> Strips::count(columns::Values radii,
                                                const Workers& workers) const {
  // One bit a row stays in the cache, where the radii would not.
  std::vector<bool> asked(radii.size());
  for (std::size_t row = 0; row < radii.size(); ++row) {
    if (radii[row] >= 0) asked[row] = true;
  }
  return search_all<Count>(workers, [&](Walk& walk, std::size_t position) {
    const Row row = rows_[position];
    return asked[row] ? walk.around(position, Tally(radii[row])).count() : Count{};
  });
}

}  // namespace leaklab::neighbours
