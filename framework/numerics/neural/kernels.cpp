#include "neural/kernels.hpp"

// Tiles are arrays of vectors, which scalable vectors cannot form: those machines use NEON. The
// dialects of AVX-512 (the bits below HWY_AVX3) and of SSE add compile time and nothing used here.
#define HWY_DISABLED_TARGETS                                                               \
  (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | (HWY_AVX3 - 1) | HWY_SSE4 | \
   HWY_SSSE3)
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
  const float* gate;  // may be null
  bool rectify;
};

HWY_INLINE void finish(const Product& product, std::size_t offset, Vector sum) {
  if (product.rectify) sum = hn::ZeroIfNegative(sum);
  if (product.gate != nullptr) {
    sum = hn::IfThenElseZero(hn::Gt(hn::LoadU(kTag, product.gate + offset), hn::Zero(kTag)), sum);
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

void forward(const Dense& layer, const float* in, float* out, bool rectify) {
  const float* bias = layer.weights + layer.outputs * layer.inputs;
  multiply({layer.weights, layer.inputs, 1, layer.inputs, layer.rows, layer.stride, in, out, bias,
            nullptr, rectify},
           layer.outputs);
}

void input_gradient(const Dense& layer, const float* out_gradient, const float* rectified_in,
                    float* in_gradient) {
  multiply({layer.weights, 1, layer.inputs, layer.outputs, layer.rows, layer.stride, out_gradient,
            in_gradient, nullptr, rectified_in, false},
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
  for (o = 0; o < layer.outputs; ++o) {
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

void adam(const AdamStep& step, const AdamArrays& arrays) {
  for (std::size_t i = 0; i < arrays.size; i += kLanes) {
    const Vector gradient = flush(hn::LoadU(kTag, arrays.gradient + i), 1e-15F);
    const Vector mean = blend(hn::LoadU(kTag, arrays.mean + i), gradient, 1 - step.momentum);
    const Vector square = blend(hn::LoadU(kTag, arrays.mean_square + i),
                                hn::Mul(gradient, gradient), 1 - step.square_momentum);
    const Vector spread = hn::Add(hn::Sqrt(hn::Mul(square, hn::Set(kTag, step.square_correction))),
                                  hn::Set(kTag, 1e-8F));
    const Vector shrunk = hn::Mul(hn::LoadU(kTag, arrays.weights + i), hn::Set(kTag, step.shrink));
    const Vector weight =
        flush(hn::NegMulAdd(hn::Div(mean, spread), hn::Set(kTag, step.rate), shrunk), 1e-12F);
    const Vector average = blend(hn::LoadU(kTag, arrays.average + i), weight, step.averaging);
    hn::StoreU(weight, kTag, arrays.weights + i);
    hn::StoreU(flush(average, 1e-12F), kTag, arrays.average + i);
    hn::StoreU(flush(mean, 1e-20F), kTag, arrays.mean + i);
    hn::StoreU(flush(square, 1e-33F), kTag, arrays.mean_square + i);
    hn::StoreU(hn::Zero(kTag), kTag, arrays.gradient + i);
  }
}

void likelihoods(std::span<const float> point, const float* centres, std::size_t stride, int power,
                 std::span<float> out) {
  const Vector farthest = hn::Set(kTag, 80.0F);  // exp(-80) is still a normal number
  for (std::size_t row = 0; row < out.size(); row += kLanes) {
    Vector distance = hn::Zero(kTag);
    for (std::size_t unit = 0; unit < point.size(); ++unit) {
      const Vector gap =
          hn::Sub(hn::LoadU(kTag, centres + unit * stride + row), hn::Set(kTag, point[unit]));
      distance = power == 2 ? hn::MulAdd(gap, gap, distance) : hn::Add(distance, hn::Abs(gap));
    }
    hn::StoreU(hn::Exp(kTag, hn::Neg(hn::Min(distance, farthest))), kTag, out.data() + row);
  }
}

}  // namespace leaklab::neural::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leaklab::neural {

HWY_EXPORT(forward);
HWY_EXPORT(input_gradient);
HWY_EXPORT(add_weight_gradient);
HWY_EXPORT(adam);
HWY_EXPORT(likelihoods);

void dense_forward(const Dense& layer, const float* in, float* out, bool rectify) {
  HWY_DYNAMIC_DISPATCH(forward)(layer, in, out, rectify);
}

void dense_input_gradient(const Dense& layer, const float* out_gradient, const float* rectified_in,
                          float* in_gradient) {
  HWY_DYNAMIC_DISPATCH(input_gradient)(layer, out_gradient, rectified_in, in_gradient);
}

void add_dense_weight_gradient(const Dense& layer, const float* in, const float* out_gradient,
                               float* gradient) {
  HWY_DYNAMIC_DISPATCH(add_weight_gradient)(layer, in, out_gradient, gradient);
}

void adam_update(const AdamStep& step, const AdamArrays& arrays) {
  HWY_DYNAMIC_DISPATCH(adam)(step, arrays);
}

void noise_likelihoods(std::span<const float> point, const float* centres, std::size_t stride,
                       int power, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(likelihoods)(point, centres, stride, power, out);
}

}  // namespace leaklab::neural
#endif
