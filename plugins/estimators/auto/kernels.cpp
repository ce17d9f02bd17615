#include "kernels.hpp"

#include <cmath>

// Highway compiles this file once for each instruction set; the rarer sets only cost build time.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "auto/kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leaklab::automatic::kernels {
namespace HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, kLaneBlock / 2>;
using Vector = hn::Vec<Tag>;
constexpr Tag tag;

HWY_INLINE Vector floored_exp(Vector x) {
  return hn::Exp(tag, hn::Max(x, hn::Set(tag, kLeastExponent)));
}

HWY_INLINE float sum_of(Vector x) { return hn::GetLane(hn::SumOfLanes(tag, x)); }

HWY_INLINE void add_scaled(float scale, Vector low, Vector high, Vector& low_sum,
                           Vector& high_sum) {
  const Vector factor = hn::Set(tag, scale);
  low_sum = hn::MulAdd(factor, low, low_sum);
  high_sum = hn::MulAdd(factor, high, high_sum);
}

HWY_INLINE void store_pair(Vector low, Vector high, float* out) {
  hn::StoreU(low, tag, out);
  hn::StoreU(high, tag, out + hn::Lanes(tag));
}

// Tiles of four rows by two vectors. The last tile repeats its final row rather than branch.
void multiply(const Weights& weights, const float* in, const float* bias, std::size_t width,
              float* out) {
  const std::size_t lanes = hn::Lanes(tag);
  const std::size_t last = weights.rows - 1;
  for (std::size_t row = 0; row < weights.rows; row += 4) {
    const std::size_t rows[4] = {row, HWY_MIN(row + 1, last), HWY_MIN(row + 2, last),
                                 HWY_MIN(row + 3, last)};
    for (std::size_t at = 0; at < width; at += 2 * lanes) {
      Vector low0 = hn::Set(tag, bias != nullptr ? bias[rows[0]] : 0.0F), high0 = low0;
      Vector low1 = hn::Set(tag, bias != nullptr ? bias[rows[1]] : 0.0F), high1 = low1;
      Vector low2 = hn::Set(tag, bias != nullptr ? bias[rows[2]] : 0.0F), high2 = low2;
      Vector low3 = hn::Set(tag, bias != nullptr ? bias[rows[3]] : 0.0F), high3 = low3;
      for (std::size_t k = 0; k < weights.columns; ++k) {
        const Vector low = hn::LoadU(tag, in + k * width + at);
        const Vector high = hn::LoadU(tag, in + k * width + at + lanes);
        const float* column = weights.values + k * weights.column_stride;
        add_scaled(column[rows[0] * weights.row_stride], low, high, low0, high0);
        add_scaled(column[rows[1] * weights.row_stride], low, high, low1, high1);
        add_scaled(column[rows[2] * weights.row_stride], low, high, low2, high2);
        add_scaled(column[rows[3] * weights.row_stride], low, high, low3, high3);
      }
      store_pair(low0, high0, out + rows[0] * width + at);
      store_pair(low1, high1, out + rows[1] * width + at);
      store_pair(low2, high2, out + rows[2] * width + at);
      store_pair(low3, high3, out + rows[3] * width + at);
    }
  }
}

HWY_INLINE void add_products(const float* line, Vector first, Vector second, Vector& first_sum,
                             Vector& second_sum) {
  const Vector values = hn::LoadU(tag, line);
  first_sum = hn::MulAdd(values, first, first_sum);
  second_sum = hn::MulAdd(values, second, second_sum);
}

// Tiles of four left lines by two right lines, with the same repetition at the edges.
void dot_lines(const float* left, std::size_t left_lines, const float* right,
               std::size_t right_lines, std::size_t width, float* out) {
  const std::size_t last = left_lines - 1;
  for (std::size_t i = 0; i < left_lines; i += 4) {
    const std::size_t rows[4] = {i, HWY_MIN(i + 1, last), HWY_MIN(i + 2, last),
                                 HWY_MIN(i + 3, last)};
    for (std::size_t j = 0; j < right_lines; j += 2) {
      const std::size_t next = HWY_MIN(j + 1, right_lines - 1);
      Vector first0 = hn::Zero(tag), first1 = first0, first2 = first0, first3 = first0;
      Vector second0 = first0, second1 = first0, second2 = first0, second3 = first0;
      for (std::size_t at = 0; at < width; at += hn::Lanes(tag)) {
        const Vector first = hn::LoadU(tag, right + j * width + at);
        const Vector second = hn::LoadU(tag, right + next * width + at);
        add_products(left + rows[0] * width + at, first, second, first0, second0);
        add_products(left + rows[1] * width + at, first, second, first1, second1);
        add_products(left + rows[2] * width + at, first, second, first2, second2);
        add_products(left + rows[3] * width + at, first, second, first3, second3);
      }
      out[rows[0] * right_lines + j] = sum_of(first0);
      out[rows[1] * right_lines + j] = sum_of(first1);
      out[rows[2] * right_lines + j] = sum_of(first2);
      out[rows[3] * right_lines + j] = sum_of(first3);
      out[rows[0] * right_lines + next] = sum_of(second0);
      out[rows[1] * right_lines + next] = sum_of(second1);
      out[rows[2] * right_lines + next] = sum_of(second2);
      out[rows[3] * right_lines + next] = sum_of(second3);
    }
  }
}

void silu(float* values, float* slopes, std::size_t count) {
  const Vector one = hn::Set(tag, 1.0F);
  for (std::size_t at = 0; at < count; at += hn::Lanes(tag)) {
    const Vector x = hn::LoadU(tag, values + at);
    const Vector decay = floored_exp(hn::Min(hn::Neg(x), hn::Set(tag, 20.0F)));
    const Vector gate = hn::Div(one, hn::Add(one, decay));
    const Vector y = hn::Mul(x, gate);
    hn::StoreU(y, tag, values + at);
    hn::StoreU(hn::MulAdd(y, hn::Sub(one, gate), gate), tag, slopes + at);
  }
}

HWY_INLINE void add_to(float* target, Vector values, Vector scale) {
  hn::StoreU(hn::MulAdd(values, scale, hn::LoadU(tag, target)), tag, target);
}

void product(const float* left, const float* right, std::size_t count, float* out) {
  for (std::size_t at = 0; at < count; at += hn::Lanes(tag)) {
    hn::StoreU(hn::Mul(hn::LoadU(tag, left + at), hn::LoadU(tag, right + at)), tag, out + at);
  }
}

void add_product(float scale, const float* left, const float* right, std::size_t count,
                 float* out) {
  for (std::size_t at = 0; at < count; at += hn::Lanes(tag)) {
    add_to(out + at, hn::Mul(hn::LoadU(tag, left + at), hn::LoadU(tag, right + at)),
           hn::Set(tag, scale));
  }
}

void add_column_softmax_gradient(const float* scores, std::size_t size, float weight,
                                 float* gradient) {
  const std::size_t lanes = hn::Lanes(tag);
  const float share = weight / static_cast<float>(size);
  HWY_ALIGN float powers[kLargestBatch * kLaneBlock / 2];
  for (std::size_t at = 0; at < size; at += lanes) {
    Vector largest = hn::LoadU(tag, scores + at);
    for (std::size_t row = 1; row < size; ++row) {
      largest = hn::Max(largest, hn::LoadU(tag, scores + row * size + at));
    }
    Vector total = hn::Zero(tag);
    for (std::size_t row = 0; row < size; ++row) {
      const Vector power = floored_exp(hn::Sub(hn::LoadU(tag, scores + row * size + at), largest));
      hn::StoreU(power, tag, powers + row * lanes);
      total = hn::Add(total, power);
    }
    const Vector scale = hn::Div(hn::Set(tag, share), total);
    for (std::size_t row = 0; row < size; ++row) {
      add_to(gradient + row * size + at, hn::LoadU(tag, powers + row * lanes), scale);
    }
  }
  for (std::size_t row = 0; row < size; ++row) gradient[row * size + row] -= share;
}

void add_row_softmax_gradient(const float* scores, std::size_t size, float weight,
                              float* gradient) {
  const std::size_t lanes = hn::Lanes(tag);
  const float share = weight / static_cast<float>(size);
  HWY_ALIGN float powers[kLargestBatch];
  for (std::size_t row = 0; row < size; ++row) {
    const float* line = scores + row * size;
    Vector largest = hn::LoadU(tag, line);
    for (std::size_t at = lanes; at < size; at += lanes) {
      largest = hn::Max(largest, hn::LoadU(tag, line + at));
    }
    largest = hn::MaxOfLanes(tag, largest);
    Vector total = hn::Zero(tag);
    for (std::size_t at = 0; at < size; at += lanes) {
      const Vector power = floored_exp(hn::Sub(hn::LoadU(tag, line + at), largest));
      hn::StoreU(power, tag, powers + at);
      total = hn::Add(total, power);
    }
    const Vector scale = hn::Set(tag, share / sum_of(total));
    for (std::size_t at = 0; at < size; at += lanes) {
      add_to(gradient + row * size + at, hn::LoadU(tag, powers + at), scale);
    }
    gradient[row * size + row] -= share;
  }
}

HWY_INLINE Vector blend_into(float* memory, Vector value, float decay) {
  const Vector blended =
      hn::MulAdd(hn::Sub(hn::LoadU(tag, memory), value), hn::Set(tag, decay), value);
  hn::StoreU(blended, tag, memory);
  return blended;
}

void adam(const AdamStep& step, const float* gradient, std::size_t count, float* first,
          float* second, float* weights, float* average) {
  const Vector tiny = hn::Set(tag, 1e-16F);  // also keeps idle moments from turning subnormal
  for (std::size_t at = 0; at < count; at += hn::Lanes(tag)) {
    const Vector slope = hn::Add(hn::LoadU(tag, gradient + at), tiny);
    const Vector mean = blend_into(first + at, slope, step.first_decay);
    const Vector square = blend_into(second + at, hn::Mul(slope, slope), step.second_decay);
    const Vector size = hn::Sqrt(hn::MulAdd(square, hn::Set(tag, step.second_correction), tiny));
    const Vector moved =
        hn::NegMulAdd(hn::Set(tag, step.rate), hn::Div(mean, size), hn::LoadU(tag, weights + at));
    hn::StoreU(moved, tag, weights + at);
    blend_into(average + at, moved, step.average_decay);
  }
}

void pair_ratios(const PairQuery& query, const Panel& points, const float* offsets, float* out) {
  const std::size_t stride = points.stride();
  const float* values = points[0];
  for (std::size_t at = 0; at < stride; at += hn::Lanes(tag)) {
    Vector distance = hn::Zero(tag);
    for (std::size_t k = 0; k < points.features(); ++k) {
      const Vector gap =
          hn::Sub(hn::LoadU(tag, values + k * stride + at), hn::Set(tag, query.point[k]));
      distance = hn::MulAdd(gap, gap, distance);
    }
    Vector score = hn::Add(hn::LoadU(tag, offsets + at), hn::Set(tag, query.offset));
    if (query.spread > 0) {
      const Vector base = hn::MulAdd(distance, hn::Set(tag, 1 / query.spread), hn::Set(tag, 1.0F));
      score = hn::NegMulAdd(hn::Set(tag, query.power), hn::Log(tag, base), score);
    } else {
      score = hn::NegMulAdd(hn::Set(tag, 0.5F), distance, score);
    }
    hn::StoreU(floored_exp(hn::Min(score, hn::Set(tag, query.clip))), tag, out + at);
  }
}

float accumulate(const float* values, std::size_t count, float* totals) {
  Vector sum = hn::Zero(tag);
  for (std::size_t at = 0; at < count; at += hn::Lanes(tag)) {
    const Vector value = hn::LoadU(tag, values + at);
    sum = hn::Add(sum, value);
    hn::StoreU(hn::Add(value, hn::LoadU(tag, totals + at)), tag, totals + at);
  }
  return sum_of(sum);
}

}  // namespace HWY_NAMESPACE
}  // namespace leaklab::automatic::kernels
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leaklab::automatic::kernels {

HWY_EXPORT(multiply);
HWY_EXPORT(dot_lines);
HWY_EXPORT(product);
HWY_EXPORT(add_product);
HWY_EXPORT(silu);
HWY_EXPORT(add_column_softmax_gradient);
HWY_EXPORT(add_row_softmax_gradient);
HWY_EXPORT(adam);
HWY_EXPORT(pair_ratios);
HWY_EXPORT(accumulate);

void multiply(const Weights& weights, const float* in, const float* bias, std::size_t width,
              float* out) {
  HWY_DYNAMIC_DISPATCH(multiply)(weights, in, bias, width, out);
}

void dot_lines(const float* left, std::size_t left_lines, const float* right,
               std::size_t right_lines, std::size_t width, float* out) {
  HWY_DYNAMIC_DISPATCH(dot_lines)(left, left_lines, right, right_lines, width, out);
}

void product(const float* left, const float* right, std::size_t count, float* out) {
  HWY_DYNAMIC_DISPATCH(product)(left, right, count, out);
}

void add_product(float scale, const float* left, const float* right, std::size_t count,
                 float* out) {
  HWY_DYNAMIC_DISPATCH(add_product)(scale, left, right, count, out);
}

void silu(float* values, float* slopes, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(silu)(values, slopes, count);
}

void add_column_softmax_gradient(const float* scores, std::size_t size, float weight,
                                 float* gradient) {
  HWY_DYNAMIC_DISPATCH(add_column_softmax_gradient)(scores, size, weight, gradient);
}

void add_row_softmax_gradient(const float* scores, std::size_t size, float weight,
                              float* gradient) {
  HWY_DYNAMIC_DISPATCH(add_row_softmax_gradient)(scores, size, weight, gradient);
}

void adam(const AdamStep& step, const float* gradient, std::size_t count, float* first,
          float* second, float* weights, float* average) {
  HWY_DYNAMIC_DISPATCH(adam)(step, gradient, count, first, second, weights, average);
}

void pair_ratios(const PairQuery& query, const Panel& points, const float* offsets, float* out) {
  HWY_DYNAMIC_DISPATCH(pair_ratios)(query, points, offsets, out);
}

float accumulate(const float* values, std::size_t count, float* totals) {
  return HWY_DYNAMIC_DISPATCH(accumulate)(values, count, totals);
}

}  // namespace leaklab::automatic::kernels
#endif
