#include "neighbours/strip_scan.hpp"

#include <array>
#include <limits>

#include "simd/targets.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neighbours/strip_scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leaklab::neighbours::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A group of queries, one to a lane. A larger group would share too few of its neighbours.
constexpr std::size_t most_lanes = 4;
using Doubles = hn::CappedTag<double, most_lanes>;
using Vector = hn::Vec<Doubles>;

// On some processors a vector has no fixed size and cannot be a member, so members are arrays.
struct alignas(32) Lanes {
  std::array<double, most_lanes> values{};

  [[nodiscard]] HWY_INLINE Vector get() const { return hn::Load(Doubles(), values.data()); }
  HWY_INLINE void set(Vector vector) { hn::Store(vector, Doubles(), values.data()); }
};

HWY_INLINE Vector all(double value) { return hn::Set(Doubles(), value); }

// A short group repeats its last value.
HWY_INLINE Vector load_group(const double* values, std::size_t size) {
  if (size == hn::Lanes(Doubles())) return hn::LoadU(Doubles(), values);
  Lanes lanes;
  for (std::size_t i = 0; i < most_lanes; ++i) lanes.values[i] = values[std::min(i, size - 1)];
  return lanes.get();
}

// The least distances offered, ascending, of which the first is the query's own.
// Slots of a fixed number stay in registers.
template <class Slots>
struct Least {
  Slots slots;

  [[nodiscard]] HWY_INLINE bool reaches(Vector gap) const {
    return !hn::AllFalse(Doubles(), hn::Lt(gap, slots.back().get()));
  }

  HWY_INLINE void offer(Vector one, Vector other) {
    Vector smaller = hn::Min(one, other);
    Vector larger = hn::Max(one, other);
    for (Lanes& slot : slots) {
      const Vector held = slot.get();
      slot.set(hn::Min(held, smaller));
      const Vector displaced = hn::Max(held, smaller);
      smaller = hn::Min(displaced, larger);
      larger = hn::Max(displaced, larger);
    }
  }
};

// How many of the distances offered are below `inner`, and how many at most `outer`.
struct Tally {
  Lanes inner;
  Lanes outer;
  Lanes inside;
  Lanes within;

  [[nodiscard]] HWY_INLINE bool reaches(Vector gap) const {
    return !hn::AllFalse(Doubles(), hn::Le(gap, outer.get()));
  }

  HWY_INLINE void offer(Vector one, Vector other) {
    add(one);
    add(other);
  }

  HWY_INLINE void add(Vector distance) {
    inside.set(hn::Add(inside.get(), hn::IfThenElseZero(hn::Lt(distance, inner.get()), all(1))));
    within.set(hn::Add(within.get(), hn::IfThenElseZero(hn::Le(distance, outer.get()), all(1))));
  }
};

// Searches around groups of points of one strip, taken in ascending order.
template <std::size_t Further>
class Walk {
 public:
  Walk(const StripLayout& layout, std::size_t first)
      : layout_(layout), home_(first / (layout.width + 2)) {}

  [[nodiscard]] std::size_t steps() const { return steps_; }

  // Offers the collector the distances to every point that it may reach, the queries included.
  template <class Collector>
  HWY_INLINE void around(std::size_t first, std::size_t size, Collector& collector) {
    const Vector x = load_group(&layout_.x[first], size);
    const Vector y = load_group(&layout_.y[first], size);
    for (std::size_t axis = 0; axis != Further; ++axis) {
      further_[axis].set(load_group(&layout_.further[axis][first], size));
    }
    const std::size_t middle = first + size / 2;
    std::size_t steps = scan(x, y, home_, middle, collector);
    for (std::size_t away = 1;; ++away) {
      const std::size_t steps_before = steps;
      if (away <= home_ && collector.reaches(hn::Sub(x, all(last_x(home_ - away))))) {
        steps += scan(x, y, home_ - away, enter(home_ - away, layout_.y[middle]), collector);
      }
      if (home_ + away < layout_.strips &&
          collector.reaches(hn::Sub(all(first_x(home_ + away)), x))) {
        steps += scan(x, y, home_ + away, enter(home_ + away, layout_.y[middle]), collector);
      }
      if (steps == steps_before) break;
    }
    steps_ += steps * size;
  }

 private:
  [[nodiscard]] double first_x(std::size_t strip) const {
    return layout_.sorted_x[strip * layout_.width];
  }
  [[nodiscard]] double last_x(std::size_t strip) const {
    return layout_.sorted_x[(strip + 1) * layout_.width - 1];
  }

  // The first position in a strip whose y is at least `level`.
  HWY_INLINE std::size_t enter(std::size_t strip, double level) {
    const double* y = layout_.y.data();
    // The queries ascend, so in the two adjacent strips the answer only moves up.
    const bool adjacent = strip + 1 == home_ || strip == home_ + 1;
    std::size_t& cursor = cursors_[strip > home_ ? 1 : 0];
    if (adjacent && cursor != 0) {
      // It moves by about one group. The sentinel stops it, and these steps take no branch.
      for (std::size_t step = 0; step < 2 * most_lanes; ++step) cursor += y[cursor] < level ? 1 : 0;
      while (y[cursor] < level) ++cursor;
      return cursor;
    }
    std::size_t found = layout_.begin(strip);
    for (std::size_t length = layout_.end(strip) - found; length > 0; length /= 2) {
      found += static_cast<std::size_t>(y[found + length / 2] < level) * (length - length / 2);
    }
    if (adjacent) cursor = found;
    return found;
  }

  // To the point at `position`, which is `gap` away in y.
  HWY_INLINE Vector distance(Vector x, Vector gap, std::size_t position) const {
    Vector largest = hn::Max(hn::Abs(gap), hn::Abs(hn::Sub(x, all(layout_.x[position]))));
    for (std::size_t axis = 0; axis != Further; ++axis) {
      largest = hn::Max(
          largest, hn::Abs(hn::Sub(further_[axis].get(), all(layout_.further[axis][position]))));
    }
    return largest;
  }

  // Walks down and up in step until y alone rules out both directions. No load waits for a
  // comparison, which is worth the few points that one direction visits in vain.
  template <class Collector>
  HWY_INLINE std::size_t scan(Vector x, Vector y, std::size_t strip, std::size_t up,
                              Collector& collector) const {
    constexpr std::size_t steps_to_enter = 5;
    // So many are nearly always needed, and cost less than a mispredicted branch.
    constexpr std::size_t sure_steps = 6;
    const double* ys = layout_.y.data();
    const std::size_t bottom = layout_.begin(strip);
    const std::size_t top = layout_.end(strip);
    for (std::size_t down = up - 1, steps = steps_to_enter;; ++steps) {
      const Vector fall = hn::Sub(y, all(ys[down]));
      const Vector rise = hn::Sub(all(ys[up]), y);
      if (steps >= steps_to_enter + sure_steps && !collector.reaches(hn::Min(fall, rise)))
        return steps;
      collector.offer(distance(x, fall, down), distance(x, rise, up));
      down = std::max(down, bottom) - 1;
      up = std::min(up + 1, top);
    }
  }

  const StripLayout& layout_;
  std::size_t home_;
  std::array<std::size_t, 2> cursors_{};
  std::array<Lanes, Further> further_{};
  std::size_t steps_ = 0;
};

template <std::size_t Further, class Slots>
std::size_t walk_for_kth(const StripLayout& layout, std::size_t first,
                         [[maybe_unused]] std::size_t k, std::span<double> out) {
  const std::size_t lanes = hn::Lanes(Doubles());
  Least<Slots> least{};
  if constexpr (requires { least.slots.resize(k); }) least.slots.resize(k + 1);
  Walk<Further> walk(layout, first);
  for (std::size_t done = 0; done < out.size(); done += lanes) {
    const std::size_t size = std::min(lanes, out.size() - done);
    for (Lanes& slot : least.slots) slot.set(all(std::numeric_limits<double>::infinity()));
    walk.around(first + done, size, least);
    Lanes last;
    last.set(least.slots.back().get());
    for (std::size_t i = 0; i < size; ++i) out[done + i] = last.values[i];
  }
  return walk.steps();
}

template <std::size_t Further>
std::size_t kth_with(const StripLayout& layout, std::size_t first, std::size_t k,
                     std::span<double> out) {
  if (k == 3) return walk_for_kth<Further, std::array<Lanes, 4>>(layout, first, k, out);
  if (k == 4) return walk_for_kth<Further, std::array<Lanes, 5>>(layout, first, k, out);
  return walk_for_kth<Further, std::vector<Lanes>>(layout, first, k, out);
}

}  // namespace

std::size_t kth_on_target(const StripLayout& layout, std::size_t first, std::size_t k,
                          std::span<double> out) {
  constexpr std::array kernels{&kth_with<0>, &kth_with<1>, &kth_with<most_further_axes>};
  return kernels.at(layout.further.size())(layout, first, k, out);
}

std::size_t counts_on_target(const StripLayout& layout, std::size_t first, columns::Values radii,
                             std::span<Count> out) {
  const std::size_t lanes = hn::Lanes(Doubles());
  Walk<0> walk(layout, first);
  for (std::size_t done = 0; done < out.size(); done += lanes) {
    const std::size_t size = std::min(lanes, out.size() - done);
    const Vector radius = load_group(&radii[done], size);
    Tally tally;
    tally.inner.set(hn::Mul(radius, all(inner_edge(1))));
    tally.outer.set(hn::Mul(radius, all(outer_edge(1))));
    if (tally.reaches(all(0))) walk.around(first + done, size, tally);
    for (std::size_t i = 0; i < size; ++i) {
      const auto inside = static_cast<Row>(tally.inside.values[i]);
      const Count count{inside, static_cast<Row>(tally.within.values[i]) - inside};
      out[done + i] = radii[done + i] < 0 ? Count{} : without_self(count, radii[done + i]);
    }
  }
  return walk.steps();
}

}  // namespace leaklab::neighbours::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leaklab::neighbours {

HWY_EXPORT(kth_on_target);
HWY_EXPORT(counts_on_target);

std::size_t scan_for_kth(const StripLayout& layout, std::size_t first, std::size_t k,
                         std::span<double> out) {
  return HWY_DYNAMIC_DISPATCH(kth_on_target)(layout, first, k, out);
}

std::size_t scan_for_counts(const StripLayout& layout, std::size_t first, columns::Values radii,
                            std::span<Count> out) {
  return HWY_DYNAMIC_DISPATCH(counts_on_target)(layout, first, radii, out);
}

}  // namespace leaklab::neighbours
#endif
