#include "resample/softmax.hpp"

#include <algorithm>
#include <cmath>
#include <leaklab/parallel.hpp>

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "resample/softmax.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leaklab::resample::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// `floors` is 0 for an output, and far below for the padding up to a whole number of vectors.
double add_row(std::span<const Entry> row, const float* weights, std::span<const float> floors,
               float* shares, float* sums) {
  constexpr float negligible = -40;  // further down, products would be the slow subnormal numbers
  const hn::CappedTag<float, 16> tag;
  const std::size_t lanes = hn::Lanes(tag);
  const std::size_t stride = floors.size();
  auto tops = hn::Set(tag, -HUGE_VALF);
  for (std::size_t i = 0; i < stride; i += lanes) {
    auto score = hn::LoadU(tag, &floors[i]);
    for (const Entry& entry : row) {
      score = hn::MulAdd(hn::Set(tag, entry.value),
                         hn::LoadU(tag, weights + (entry.feature * stride) + i), score);
    }
    hn::StoreU(score, tag, shares + i);
    tops = hn::Max(tops, score);
  }
  tops = hn::MaxOfLanes(tag, tops);
  auto totals = hn::Zero(tag);
  for (std::size_t i = 0; i < stride; i += lanes) {
    const auto below = hn::Sub(hn::LoadU(tag, shares + i), tops);
    const auto share = hn::Exp(tag, hn::Max(below, hn::Set(tag, negligible)));
    hn::StoreU(share, tag, shares + i);
    totals = hn::Add(totals, share);
  }
  const float total = hn::GetLane(hn::SumOfLanes(tag, totals));
  for (std::size_t i = 0; i < stride; i += lanes) {
    const auto share = hn::Mul(hn::LoadU(tag, shares + i), hn::Set(tag, 1 / total));
    hn::StoreU(share, tag, shares + i);
    for (const Entry& entry : row) {
      float* sum = sums + (entry.feature * stride) + i;
      hn::StoreU(hn::MulAdd(hn::Set(tag, entry.value), share, hn::LoadU(tag, sum)), tag, sum);
    }
  }
  return static_cast<double>(hn::GetLane(tops)) + std::log(total);
}

}  // namespace leaklab::resample::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leaklab::resample {

HWY_EXPORT(add_row);

double softmax(std::span<const Entry> row, std::span<const double> weights, std::span<double> out) {
  std::ranges::fill(out, 0);
  for (const Entry& entry : row) {
    const auto own = weights.subspan(entry.feature * out.size(), out.size());
    for (std::size_t i = 0; i < out.size(); ++i) out[i] += entry.value * own[i];
  }
  const double top = std::ranges::max(out);
  double total = 0;
  for (double& share : out) total += share = std::exp(std::max(share - top, -500.0));
  for (double& share : out) share /= total;
  return top + std::log(total);
}

std::size_t place_of(double uniform, std::span<const double> probabilities) {
  for (std::size_t place = 0; place < probabilities.size(); ++place) {
    uniform -= probabilities[place];
    if (uniform < 0) return place;
  }
  // What rounding leaves over goes to the likeliest.
  return static_cast<std::size_t>(std::ranges::max_element(probabilities) - probabilities.begin());
}

Sums softmax_sums(const Features& features, const Matrix& weights, std::size_t threads,
                  std::vector<float>* each) {
  constexpr std::size_t widest = 16;
  constexpr std::size_t rows_a_task = 2048;  // so few that single precision can sum them
  const std::size_t outputs = weights.columns();
  const std::size_t stride = (outputs + widest - 1) / widest * widest;
  std::vector<float> narrow(weights.rows() * stride);
  for (std::size_t feature = 0; feature < weights.rows(); ++feature) {
    std::ranges::copy(weights[feature], &narrow[feature * stride]);
  }
  std::vector<float> floors(stride, -1e30F);
  std::fill_n(floors.begin(), outputs, 0.0F);
  if (each != nullptr) each->resize(features.rows() * outputs);

  struct Task {
    std::vector<float> sums;
    double logs = 0;
  };
  std::vector<Task> tasks((features.rows() + rows_a_task - 1) / rows_a_task);
  parallel_for(tasks.size(), threads, [&](std::size_t i) {
    Task task{std::vector<float>(narrow.size())};
    std::vector<float> shares(stride);
    const std::size_t end = std::min(features.rows(), (i + 1) * rows_a_task);
    for (std::size_t row = i * rows_a_task; row < end; ++row) {
      task.logs += HWY_DYNAMIC_DISPATCH(add_row)(features[row], narrow.data(), floors,
                                                 shares.data(), task.sums.data());
      if (each != nullptr) std::copy_n(shares.begin(), outputs, &(*each)[row * outputs]);
    }
    tasks[i] = std::move(task);
  });
  Sums sums{Matrix(weights.rows(), outputs)};
  for (const Task& task : tasks) {
    sums.log_normalisers += task.logs;
    for (std::size_t feature = 0; feature < weights.rows(); ++feature) {
      for (std::size_t i = 0; i < outputs; ++i) {
        sums.moments[feature][i] += task.sums[(feature * stride) + i];
      }
    }
  }
  return sums;
}

}  // namespace leaklab::resample
#endif
