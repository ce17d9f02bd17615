// Sums p(y|x) over rows of X. One random row of each stratum stands for all of it, which leaves the
// sum unbiased. Letting the row that produced y stand for its own stratum makes the reciprocal
// unbiased instead. By Jensen's inequality, the first log errs low and the second high.
#pragma once

#include <cmath>
#include <leaklab/handles.hpp>
#include <leaklab/parallel.hpp>
#include <limits>
#include <span>
#include <vector>

#include "columns/groups.hpp"

namespace leaklab::bracket {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

inline double log_of(std::size_t count) { return std::log(static_cast<double>(count)); }

// ln(e^a + e^b)
inline double log_add(double a, double b) {
  const double top = std::max(a, b);
  return std::isinf(top) ? top : top + std::log1p(std::exp(std::min(a, b) - top));
}

// For one release y, from a row called its origin. All but `divergence` are logarithms.
struct Sums {
  double own = 0;                // p(y|origin)
  double with_origin = 0;        // the sum over all rows, erring high
  double without_origin = 0;     // the sum over all other rows, erring low
  double blind = 0;              // the sum over all rows, made without knowing the origin
  double class_with_origin = 0;  // the same three, over the origin's class
  double class_without_origin = 0;
  double class_blind = 0;
  double divergence = 0;  // of the classes' shares in `with_origin` from their shares of the rows
};

// Consecutive releases that share the rows standing for the strata.
struct Batch {
  std::span<const std::size_t> origins;
  FrameView release;
};

// Refines `classes` into at most `wanted` strata, or as many as there are classes. The stratum with
// the largest scatter is halved along its widest column; equal rows are never parted. Strata are
// numbered class by class.
columns::Groups stratify(FrameView data, const columns::Groups& classes, std::size_t wanted);

class Mixture {
 public:
  // `data` and `classes` are borrowed.
  Mixture(Mechanism mechanism, FrameView data, const columns::Groups& classes, std::size_t strata);

  std::size_t strata() const { return strata_.count; }

  // Whether each stratum holds equal rows, so that the sums do not depend on which stands for it.
  bool exact() const;

  // Threads may call it at once, each with its own context.
  std::vector<Sums> sums(const Batch& batch, Context& context) const;

 private:
  struct Partial;

  Partial other_strata(const Batch& batch, FrameView stand_ins, Context& context) const;
  void add_by_class(std::span<const float> terms, std::size_t first, double* sums) const;
  double peer_density(const Batch& batch, std::size_t index, Context& context) const;
  double divergence(std::span<const double> sums, double log_scale, std::size_t own_class,
                    double own_share) const;

  Mechanism mechanism_;
  FrameView data_;
  const columns::Groups& classes_;
  std::vector<double> log_class_shares_;
  columns::Groups strata_;
  columns::Members members_;
  std::vector<double> log_sizes_;        // of the strata
  std::vector<std::size_t> class_ends_;  // one past the last stratum of each class
};

// ln p(release row i | data row i) for each i.
std::vector<double> paired_densities(const Mechanism& mechanism, FrameView data, FrameView release,
                                     Context& context);

// Calls task(index, its own context) on the threads allowed. No result depends on their number.
template <class Task>
void for_each_task(std::size_t count, Context& context, const Task& task) {
  std::vector<Random> streams;
  streams.reserve(count);
  for (std::size_t i = 0; i < count; ++i) streams.push_back(context.random().fork());
  parallel_for(count, context.threads(), [&](std::size_t index) {
    context.stop_if_cancelled();
    Recorder recorder;
    Context part = context.part(recorder, std::move(streams[index]));
    task(index, part);
  });
}

// The mechanism's output, without repeating its messages to the user.
Frame apply_quietly(const Mechanism& mechanism, FrameView data, Context& context);

}  // namespace leaklab::bracket
