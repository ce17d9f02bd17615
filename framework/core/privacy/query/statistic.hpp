// A private statistic: rows are folded into integer totals, and only noisy totals are shown.
// Everything but `add` depends on the user's settings and the noise alone.
#pragma once

#include <leaklab/query.hpp>
#include <leaklab/random.hpp>

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "exact/grid.hpp"
#include "exact/samplers.hpp"

namespace leaklab::query {

inline constexpr double coverage = 0.95;

struct Privacy {
  double epsilon = 0;
  double rows_per_person = 1;

  // Of geometric noise on totals that one row moves by at most `steps` in all.
  double rate(double steps) const { return exact::divide_down(epsilon, rows_per_person * steps); }
};

using Answer = QueryResult::Answer;
using NoiseError = QueryPreview::Error;
using Totals = std::span<const std::int64_t>;

class Statistic {
 public:
  virtual ~Statistic() = default;

  virtual std::size_t total_count() const = 0;

  // The value is finite, and may lie outside the bounds.
  virtual void add(double value, std::span<std::int64_t> totals) const = 0;

  virtual std::vector<Answer> answer(Totals totals, Random& random) const = 0;

  // One for each answer, from the law of the noise alone.
  virtual std::vector<NoiseError> errors() const = 0;
};

// Each throws BadInput on settings that it cannot use.
std::unique_ptr<Statistic> make_count(Privacy privacy);
std::unique_ptr<Statistic> make_histogram(const std::vector<double>& edges,
                                          std::optional<exact::Bounds> bounds, Privacy privacy);
std::unique_ptr<Statistic> make_sum(exact::Bounds bounds, Privacy privacy);
std::unique_ptr<Statistic> make_mean(exact::Bounds bounds, Privacy privacy);
std::unique_ptr<Statistic> make_variance(exact::Bounds bounds, Privacy privacy);
std::unique_ptr<Statistic> make_quantiles(std::vector<double> levels, exact::Bounds bounds,
                                          std::optional<double> spacing, Privacy privacy);

}  // namespace leaklab::query
