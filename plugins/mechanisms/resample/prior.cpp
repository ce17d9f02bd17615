#include "prior.hpp"

namespace leaklab::resample {

using learners::Vector;

void Prior::add(const Variable& parent, const Blur& blur) {
  constexpr double least_variance = 0.02;  // for columns that go together only given others
  constexpr double most_variance = 50;
  const double strength = association(parent, child_);
  // Weak dependence has log ratios of variance `strength`; a near rule needs far larger ones.
  const double precision =
      (1 / std::min(least_variance + (2 * strength) + (8 * strength * strength), most_variance)) +
      (blur.smoothing * static_cast<double>(parent.count * child_.count) / 1000);
  if (blur.min_signal > 0) hold_to_patterns(parent, blur.min_signal);
  for (std::size_t from = 0; from < parent.count; ++from) {
    for (std::size_t to = 0; to < child_.count; ++to) {
      const std::size_t place = ridge_.size();
      const bool in_order = from < parent.ordered || to < child_.ordered;
      ridge_.push_back(in_order ? precision / 10 : precision);
      if (from < parent.ordered) tie(place, child_.count, parent.ordered - from, precision);
      if (to < child_.ordered) tie(place, 1, child_.ordered - to, precision);
    }
  }
}

void Prior::tie(std::size_t place, std::size_t stride, std::size_t bins_left, double precision) {
  constexpr double stiffness = 100;  // a slope holds over about ten bins
  if (bins_left > 1) steps_.push_back({place, stride, precision});
  if (bins_left > 2) bends_.push_back({place, stride, stiffness * precision});
}

// A small table can tell little of any row, and a regression needs even its weak dependence.
void Prior::hold_to_patterns(const Variable& parent, double min_signal) {
  constexpr std::size_t small_freedom = 32;
  constexpr double precision_a_freedom = 50;
  constexpr double most_precision = 5000;  // more only slows the fit
  const std::size_t freedom = (parent.count - 1) * (child_.count - 1);
  if (freedom <= small_freedom) return;
  Patterns patterns(table_of(parent, child_), parent.ordered, child_.ordered, min_signal);
  if (!patterns.leave_a_rest()) return;
  const double precision =
      std::min(precision_a_freedom * static_cast<double>(freedom - small_freedom), most_precision);
  tables_.push_back({size(), parent.count * child_.count, precision, std::move(patterns)});
}

double Prior::penalty(const Vector& weights, Vector& gradient) const {
  double sum = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    sum += ridge_[i] * weights[i] * weights[i];
    gradient[i] += ridge_[i] * weights[i];
  }
  for (const auto& [first, stride, precision] : steps_) {
    const double step = weights[first] - weights[first + stride];
    sum += precision * step * step;
    gradient[first] += precision * step;
    gradient[first + stride] -= precision * step;
  }
  for (const auto& [first, stride, precision] : bends_) {
    const std::size_t middle = first + stride;
    const double bend = weights[first] - (2 * weights[middle]) + weights[middle + stride];
    sum += precision * bend * bend;
    gradient[first] += precision * bend;
    gradient[middle] -= 2 * precision * bend;
    gradient[middle + stride] += precision * bend;
  }
  for (const auto& [first, size, precision, patterns] : tables_) {
    const linear::Matrix rest = patterns.rest_of(std::span(weights).subspan(first, size));
    sum += precision * linear::dot(rest.values(), rest.values());
    for (std::size_t i = 0; i < size; ++i) gradient[first + i] += precision * rest.values()[i];
  }
  return sum / 2;
}

Vector Prior::curvature() const {
  Vector diagonal = ridge_;
  for (const auto& [first, stride, precision] : steps_) {
    diagonal[first] += precision;
    diagonal[first + stride] += precision;
  }
  for (const auto& [first, stride, precision] : bends_) {
    diagonal[first] += precision;
    diagonal[first + stride] += 4 * precision;
    diagonal[first + (2 * stride)] += precision;
  }
  for (const auto& [first, size, precision, patterns] : tables_) {
    for (std::size_t i = 0; i < size; ++i) {
      diagonal[first + i] += precision * patterns.share_of_rest(i / child_.count, i % child_.count);
    }
  }
  return diagonal;
}

}  // namespace leaklab::resample
