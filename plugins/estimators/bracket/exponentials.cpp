#include "bracket/exponentials.hpp"

#include <algorithm>
#include <cmath>

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bracket/exponentials.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leaklab::bracket::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr float negligible = -80;

double largest(std::span<const double> logs, const double* log_weights, double top) {
  const hn::ScalableTag<double> wide;
  const std::size_t lanes = hn::Lanes(wide);
  auto tops = hn::Set(wide, top);
  std::size_t i = 0;
  for (; i + lanes <= logs.size(); i += lanes) {
    tops = hn::Max(tops, hn::Add(hn::LoadU(wide, &logs[i]), hn::LoadU(wide, log_weights + i)));
  }
  top = hn::GetLane(hn::MaxOfLanes(wide, tops));
  for (; i < logs.size(); ++i) top = std::max(top, logs[i] + log_weights[i]);
  return top;
}

void narrow(std::span<const double> logs, const double* log_weights, double top, float* out) {
  const hn::ScalableTag<double> wide;
  const hn::Rebind<float, decltype(wide)> half;
  const std::size_t lanes = hn::Lanes(wide);
  std::size_t i = 0;
  for (; i + lanes <= logs.size(); i += lanes) {
    const auto sum = hn::Add(hn::LoadU(wide, &logs[i]), hn::LoadU(wide, log_weights + i));
    const auto below_top = hn::Max(hn::Sub(sum, hn::Set(wide, top)), hn::Set(wide, negligible));
    hn::StoreU(hn::DemoteTo(half, below_top), half, out + i);
  }
  for (; i < logs.size(); ++i) {
    out[i] = static_cast<float>(std::max<double>(logs[i] + log_weights[i] - top, negligible));
  }
}

double exponentials(std::span<const double> logs, const double* log_weights, double least_top,
                    float* out) {
  const double top = largest(logs, log_weights, least_top);
  if (std::isinf(top)) {
    std::fill_n(out, logs.size(), 0.0F);
    return top;
  }
  narrow(logs, log_weights, top, out);
  const hn::ScalableTag<float> tag;
  const std::size_t lanes = hn::Lanes(tag);
  std::size_t i = 0;
  for (; i + lanes <= logs.size(); i += lanes) {
    const auto power = hn::LoadU(tag, out + i);
    const auto counts = hn::Gt(power, hn::Set(tag, negligible));
    hn::StoreU(hn::IfThenElseZero(counts, hn::Exp(tag, power)), tag, out + i);
  }
  for (; i < logs.size(); ++i) out[i] = out[i] > negligible ? std::exp(out[i]) : 0;
  return top;
}

double sum(std::span<const float> values) {
  const hn::ScalableTag<float> tag;
  const std::size_t lanes = hn::Lanes(tag);
  auto sums = hn::Zero(tag);
  std::size_t i = 0;
  for (; i + lanes <= values.size(); i += lanes) sums = hn::Add(sums, hn::LoadU(tag, &values[i]));
  double total = hn::GetLane(hn::SumOfLanes(tag, sums));
  for (; i < values.size(); ++i) total += values[i];
  return total;
}

}  // namespace leaklab::bracket::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leaklab::bracket {

HWY_EXPORT(exponentials);
HWY_EXPORT(sum);

double scaled_exponentials(std::span<const double> logs, const double* log_weights,
                           double least_top, float* out) {
  return HWY_DYNAMIC_DISPATCH(exponentials)(logs, log_weights, least_top, out);
}

double plain_scaled_exponentials(std::span<const double> logs, const double* log_weights,
                                 double least_top, float* out) {
  double top = least_top;
  for (std::size_t i = 0; i < logs.size(); ++i) top = std::max(top, logs[i] + log_weights[i]);
  for (std::size_t i = 0; i < logs.size(); ++i) {
    out[i] = std::isinf(top) ? 0 : static_cast<float>(std::exp(logs[i] + log_weights[i] - top));
  }
  return top;
}

double sum_of(std::span<const float> values) { return HWY_DYNAMIC_DISPATCH(sum)(values); }

}  // namespace leaklab::bracket
#endif
