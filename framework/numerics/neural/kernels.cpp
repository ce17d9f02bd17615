#include "neural/kernels.hpp"

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neural/kernels.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leaklab::neural::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, kRowMultiple / 2>;
using Vector = hn::Vec<Tag>;
constexpr Tag kTag;
constexpr std::size_t kLanes = hn::MaxLanes(kTag);

// A weight matrix or its transpose, times a block of rows.
struct Product {
  const float* weights;
  std::size_t out_step;
  std::size_t in_step;
  std::size_t depth;
  std::size_t rows;
  std::size_t stride;
  const float* in;
  float* out;
  const float* bias;  // may be null
  bool rectify;
  Gate gate{};  // whose derivative multiplies the result
};

HWY_INLINE void finish(const Product& product, std::size_t offset, Vector sum) {
  if (product.rectify) sum = hn::ZeroIfNegative(sum);
  if (product.gate.activation != Activation::none) {
    const Vector gate = hn::LoadU(kTag, product.gate.values + offset);
    sum = product.gate.activation == Activation::relu
              ? hn::IfThenElseZero(hn::Gt(gate, hn::Zero(kTag)), sum)
              : hn::Mul(gate, sum);
  }
  hn::StoreU(sum, kTag, product.out + offset);
}

// Units x two vectors of sums stay in registers while the inputs stream past.
template <std::size_t Units>
HWY_INLINE void multiply_tile(const Product& product, std::size_t unit, std::size_t row) {
  Vector left[Units];
  Vector right[Units];
#pragma GCC unroll 8
  for (std::size_t u = 0; u < Units; ++u) {
    left[u] = right[u] = hn::Set(kTag, product.bias != nullptr ? product.bias[unit + u] : 0.0F);
  }
  const float* weights = product.weights + unit * product.out_step;
  const float* in = product.in + row;
  for (std::size_t k = 0; k < product.depth; ++k) {
    const Vector in_left = hn::LoadU(kTag, in + k * product.stride);
    const Vector in_right = hn::LoadU(kTag, in + k * product.stride + kLanes);
#pragma GCC unroll 8
    for (std::size_t u = 0; u < Units; ++u) {
      const Vector weight = hn::Set(kTag, weights[u * product.out_step + k * product.in_step]);
      left[u] = hn::MulAdd(weight, in_left, left[u]);
      right[u] = hn::MulAdd(weight, in_right, right[u]);
    }
  }
#pragma GCC unroll 8
  for (std::size_t u = 0; u < Units; ++u) {
    finish(product, (unit + u) * product.stride + row, left[u]);
    finish(product, (unit + u) * product.stride + row + kLanes, right[u]);
  }
}

// Taken by value: stores through `out` could otherwise alias the description and force reloads.
HWY_INLINE void multiply(const Product product, std::size_t units) {
  for (std::size_t row = 0; row < product.rows; row += 2 * kLanes) {
    std::size_t unit = 0;
    for (; unit + 6 <= units; unit += 6) multiply_tile<6>(product, unit, row);
    for (; unit + 4 <= units; unit += 4) multiply_tile<4>(product, unit, row);
    for (; unit + 2 <= units; unit += 2) multiply_tile<2>(product, unit, row);
    if (unit < units) multiply_tile<1>(product, unit, row);
  }
}

HWY_INLINE Vector floored_exp(Vector x) {
  return hn::Exp(kTag, hn::Max(x, hn::Set(kTag, kLeastExponent)));
}

HWY_INLINE void silu(float* values, float* slopes, std::size_t rows) {
  const Vector one = hn::Set(kTag, 1.0F);
  for (std::size_t at = 0; at < rows; at += kLanes) {
    const Vector x = hn::LoadU(kTag, values + at);
    const Vector decay = floored_exp(hn::Min(hn::Neg(x), hn::Set(kTag, 20.0F)));
    const Vector gate = hn::Div(one, hn::Add(one, decay));
    const Vector y = hn::Mul(x, gate);
    hn::StoreU(y, kTag, values + at);
    hn::StoreU(hn::MulAdd(y, hn::Sub(one, gate), gate), kTag, slopes + at);
  }
}

void forward(const Dense& layer, const float* in, Gate gate, float* out) {
  multiply({layer.weights, layer.inputs, 1, layer.inputs, layer.rows, layer.stride, in, out,
            layer.biases, gate.activation == Activation::relu},
           layer.outputs);
  if (gate.activation != Activation::silu) return;
  for (std::size_t unit = 0; unit < layer.outputs; ++unit) {
    silu(out + unit * layer.stride, gate.values + unit * layer.stride, layer.rows);
  }
}

void input_gradient(const Dense& layer, const float* out_gradient, Gate gate, float* in_gradient) {
  multiply({layer.weights, 1, layer.inputs, layer.outputs, layer.rows, layer.stride, out_gradient,
            in_gradient, nullptr, false, gate},
           layer.inputs);
}

HWY_INLINE float total(Vector sums) { return hn::GetLane(hn::SumOfLanes(kTag, sums)); }

// Outs x Ins dot products along the rows.
template <std::size_t Outs, std::size_t Ins>
HWY_INLINE void add_dot_tile(const Dense& layer, const float* in, const float* out_gradient,
                             float* gradient) {
  Vector sums[Outs * Ins];
#pragma GCC unroll 16
  for (Vector& sum : sums) sum = hn::Zero(kTag);
  for (std::size_t row = 0; row < layer.rows; row += kLanes) {
    Vector outs[Outs];
#pragma GCC unroll 4
    for (std::size_t o = 0; o < Outs; ++o) {
      outs[o] = hn::LoadU(kTag, out_gradient + o * layer.stride + row);
    }
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Ins; ++i) {
      const Vector input = hn::LoadU(kTag, in + i * layer.stride + row);
#pragma GCC unroll 4
      for (std::size_t o = 0; o < Outs; ++o) {
        sums[o * Ins + i] = hn::MulAdd(outs[o], input, sums[o * Ins + i]);
      }
    }
  }
#pragma GCC unroll 16
  for (std::size_t k = 0; k < Outs * Ins; ++k) {
    gradient[k / Ins * layer.inputs + k % Ins] += total(sums[k]);
  }
}

template <std::size_t Outs>
HWY_INLINE void add_dot_band(const Dense& layer, const float* in, const float* out_gradient,
                             float* gradient) {
  std::size_t i = 0;
  for (; i + 4 <= layer.inputs; i += 4) {
    add_dot_tile<Outs, 4>(layer, in + i * layer.stride, out_gradient, gradient + i);
  }
  for (; i + 2 <= layer.inputs; i += 2) {
    add_dot_tile<Outs, 2>(layer, in + i * layer.stride, out_gradient, gradient + i);
  }
  if (i < layer.inputs) {
    add_dot_tile<Outs, 1>(layer, in + i * layer.stride, out_gradient, gradient + i);
  }
}

void add_weight_gradient(const Dense& layer, const float* in, const float* out_gradient,
                         float* gradient) {
  std::size_t o = 0;
  for (; o + 3 <= layer.outputs; o += 3) {
    add_dot_band<3>(layer, in, out_gradient + o * layer.stride, gradient + o * layer.inputs);
  }
  for (; o < layer.outputs; ++o) {
    add_dot_band<1>(layer, in, out_gradient + o * layer.stride, gradient + o * layer.inputs);
  }
  for (o = 0; layer.biases != nullptr && o < layer.outputs; ++o) {
    const float* values = out_gradient + o * layer.stride;
    Vector left = hn::Zero(kTag);
    Vector right = left;
    for (std::size_t row = 0; row < layer.rows; row += 2 * kLanes) {
      left = hn::Add(left, hn::LoadU(kTag, values + row));
      right = hn::Add(right, hn::LoadU(kTag, values + row + kLanes));
    }
    gradient[layer.outputs * layer.inputs + o] += total(hn::Add(left, right));
  }
}

// An idle weight's moments decay into subnormal numbers, which are many times slower.
HWY_INLINE Vector flush(Vector value, float least) {
  return hn::IfThenZeroElse(hn::Lt(hn::Abs(value), hn::Set(kTag, least)), value);
}

HWY_INLINE Vector blend(Vector old, Vector fresh, float share) {
  return hn::MulAdd(hn::Sub(fresh, old), hn::Set(kTag, share), old);
}

void adam(const AdamStep& step, Panel& state) {
  const Block lines = state.block();
  for (std::size_t i = 0; i < lines.stride; i += kLanes) {
    const Vector gradient = flush(hn::LoadU(kTag, lines[kGradient] + i), 1e-15F);
    const Vector mean = blend(hn::LoadU(kTag, lines[kMean] + i), gradient, 1 - step.momentum);
    const Vector square = blend(hn::LoadU(kTag, lines[kMeanSquare] + i),
                                hn::Mul(gradient, gradient), 1 - step.square_momentum);
    const Vector spread = hn::Add(hn::Sqrt(hn::Mul(square, hn::Set(kTag, step.square_correction))),
                                  hn::Set(kTag, 1e-8F));
    const Vector shrunk = hn::Mul(hn::LoadU(kTag, lines[kWeights] + i), hn::Set(kTag, step.shrink));
    const Vector weight =
        flush(hn::NegMulAdd(hn::Div(mean, spread), hn::Set(kTag, step.rate), shrunk), 1e-12F);
    const Vector average = blend(hn::LoadU(kTag, lines[kAverage] + i), weight, step.averaging);
    hn::StoreU(weight, kTag, lines[kWeights] + i);
    hn::StoreU(flush(average, 1e-12F), kTag, lines[kAverage] + i);
    hn::StoreU(flush(mean, 1e-20F), kTag, lines[kMean] + i);
    hn::StoreU(flush(square, 1e-33F), kTag, lines[kMeanSquare] + i);
    hn::StoreU(hn::Zero(kTag), kTag, lines[kGradient] + i);
  }
}

HWY_INLINE void add_to(float* target, Vector values, Vector scale) {
  hn::StoreU(hn::MulAdd(values, scale, hn::LoadU(kTag, target)), kTag, target);
}

void product(const float* left, const float* right, std::size_t rows, float* out) {
  for (std::size_t at = 0; at < rows; at += kLanes) {
    hn::StoreU(hn::Mul(hn::LoadU(kTag, left + at), hn::LoadU(kTag, right + at)), kTag, out + at);
  }
}

void add_product(float scale, const float* left, const float* right, std::size_t rows, float* out) {
  for (std::size_t at = 0; at < rows; at += kLanes) {
    add_to(out + at, hn::Mul(hn::LoadU(kTag, left + at), hn::LoadU(kTag, right + at)),
           hn::Set(kTag, scale));
  }
}

float accumulate(const float* values, std::size_t rows, float* totals) {
  Vector sum = hn::Zero(kTag);
  for (std::size_t at = 0; at < rows; at += kLanes) {
    const Vector value = hn::LoadU(kTag, values + at);
    sum = hn::Add(sum, value);
    hn::StoreU(hn::Add(value, hn::LoadU(kTag, totals + at)), kTag, totals + at);
  }
  return total(sum);
}

void add_column_softmax_gradient(const float* scores, std::size_t size, float weight,
                                 float* gradient) {
  const float share = weight / static_cast<float>(size);
  HWY_ALIGN float powers[kLargestContrast * kLanes];
  for (std::size_t at = 0; at < size; at += kLanes) {
    Vector largest = hn::LoadU(kTag, scores + at);
    for (std::size_t row = 1; row < size; ++row) {
      largest = hn::Max(largest, hn::LoadU(kTag, scores + row * size + at));
    }
    Vector sum = hn::Zero(kTag);
    for (std::size_t row = 0; row < size; ++row) {
      const Vector power = floored_exp(hn::Sub(hn::LoadU(kTag, scores + row * size + at), largest));
      hn::StoreU(power, kTag, powers + row * kLanes);
      sum = hn::Add(sum, power);
    }
    const Vector scale = hn::Div(hn::Set(kTag, share), sum);
    for (std::size_t row = 0; row < size; ++row) {
      add_to(gradient + row * size + at, hn::LoadU(kTag, powers + row * kLanes), scale);
    }
  }
  for (std::size_t row = 0; row < size; ++row) gradient[row * size + row] -= share;
}

void add_row_softmax_gradient(const float* scores, std::size_t size, float weight,
                              float* gradient) {
  const float share = weight / static_cast<float>(size);
  HWY_ALIGN float powers[kLargestContrast];
  for (std::size_t row = 0; row < size; ++row) {
    const float* line = scores + row * size;
    Vector largest = hn::LoadU(kTag, line);
    for (std::size_t at = kLanes; at < size; at += kLanes) {
      largest = hn::Max(largest, hn::LoadU(kTag, line + at));
    }
    largest = hn::MaxOfLanes(kTag, largest);
    Vector sum = hn::Zero(kTag);
    for (std::size_t at = 0; at < size; at += kLanes) {
      const Vector power = floored_exp(hn::Sub(hn::LoadU(kTag, line + at), largest));
      hn::StoreU(power, kTag, powers + at);
      sum = hn::Add(sum, power);
    }
    const Vector scale = hn::Set(kTag, share / total(sum));
    for (std::size_t at = 0; at < size; at += kLanes) {
      add_to(gradient + row * size + at, hn::LoadU(kTag, powers + at), scale);
    }
    gradient[row * size + row] -= share;
  }
}

// Sums |gap|^power over the units, from `point` to a vector of rows.
HWY_INLINE Vector distances(const float* point, const Panel& points, std::size_t row, int power) {
  Vector sum = hn::Zero(kTag);
  for (std::size_t unit = 0; unit < points.units(); ++unit) {
    const Vector gap = hn::Sub(hn::LoadU(kTag, points[unit] + row), hn::Set(kTag, point[unit]));
    sum = power == 2 ? hn::MulAdd(gap, gap, sum) : hn::Add(sum, hn::Abs(gap));
  }
  return sum;
}

void pair_ratios(const PairQuery& query, const Panel& points, const float* offsets, float* out) {
  for (std::size_t row = 0; row < points.stride(); row += kLanes) {
    const Vector distance = distances(query.point, points, row, 2);
    Vector score = hn::Add(hn::LoadU(kTag, offsets + row), hn::Set(kTag, query.offset));
    if (query.spread > 0) {
      const Vector base =
          hn::MulAdd(distance, hn::Set(kTag, 1 / query.spread), hn::Set(kTag, 1.0F));
      score = hn::NegMulAdd(hn::Set(kTag, query.power), hn::Log(kTag, base), score);
    } else {
      score = hn::NegMulAdd(hn::Set(kTag, 0.5F), distance, score);
    }
    hn::StoreU(floored_exp(hn::Min(score, hn::Zero(kTag))), kTag, out + row);
  }
}

void noise_likelihoods(const float* point, const Panel& centres, int power, float* out) {
  const Vector farthest = hn::Set(kTag, 80.0F);  // exp(-80) is still a normal number
  for (std::size_t row = 0; row < centres.stride(); row += kLanes) {
    const Vector distance = hn::Min(distances(point, centres, row, power), farthest);
    hn::StoreU(hn::Exp(kTag, hn::Neg(distance)), kTag, out + row);
  }
}

const Kernels* kernels_of_target() {
  static constexpr Kernels kTable{forward,
                                  input_gradient,
                                  add_weight_gradient,
                                  adam,
                                  product,
                                  add_product,
                                  accumulate,
                                  add_column_softmax_gradient,
                                  add_row_softmax_gradient,
                                  pair_ratios,
                                  noise_likelihoods};
  return &kTable;
}

}  // namespace leaklab::neural::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leaklab::neural {

HWY_EXPORT(kernels_of_target);

const Kernels& kernels() { return *HWY_DYNAMIC_DISPATCH(kernels_of_target)(); }

}  // namespace leaklab::neural
#endif
