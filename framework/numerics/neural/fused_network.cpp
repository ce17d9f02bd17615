#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <new>
#include <utility>

#include "neural/kernels.hpp"
#include "neural/network.hpp"

namespace leaklab::neural {
namespace {

constexpr std::size_t kCapacity = 256;
// Not a power of two, which would put the same row of every unit in the same few cache sets.
constexpr std::size_t kStride = kCapacity + 16;

class FusedNetwork final : public Network {
 public:
  explicit FusedNetwork(const Shape& shape)
      : shape_(shape), widest_(std::max({shape.inputs, shape.width, shape.outputs})) {
    const std::size_t size = (first_unit(shape.layers()) + shape.outputs + 2 * widest_) * kStride;
    memory_ = hwy::AllocateAligned<float>(size);
    if (!memory_) throw std::bad_alloc();
    std::fill_n(memory_.get(), size, 0.0F);
  }

  std::size_t capacity() const override { return kCapacity; }
  Block inputs() override { return {activation(0), kStride}; }
  Block output_gradient() override { return {scratch(0), kStride}; }

  Block forward(std::span<const float> weights, std::size_t rows) override {
    weights_ = weights.data();
    rows_ = rows;
    clear_padding(inputs(), shape_.inputs);
    for (std::size_t layer = 0; layer < shape_.layers(); ++layer) {
      dense_forward(dense(layer), activation(layer), activation(layer + 1),
                    layer < shape_.hidden_layers);
    }
    return {activation(shape_.layers()), kStride};
  }

  void backward(std::span<float> weight_gradient, Block input_gradient) override {
    clear_padding(output_gradient(), shape_.outputs);
    float* above = scratch(0);
    float* below = scratch(1);
    for (std::size_t layer = shape_.layers(); layer-- > 0;) {
      if (!weight_gradient.empty()) {
        add_dense_weight_gradient(dense(layer), activation(layer), above,
                                  weight_gradient.data() + shape_.offset_of(layer));
      }
      if (layer == 0 && input_gradient.data == nullptr) return;
      dense_input_gradient(dense(layer), above, layer > 0 ? activation(layer) : nullptr, below);
      std::swap(above, below);
    }
    for (std::size_t unit = 0; unit < shape_.inputs; ++unit) {
      std::copy_n(above + unit * kStride, rows_, &input_gradient(unit, 0));
    }
  }

 private:
  // Memory holds each layer's inputs, then the outputs, then two blocks for gradients.
  std::size_t first_unit(std::size_t layer) const {
    return layer == 0 ? 0 : shape_.inputs + (layer - 1) * shape_.width;
  }
  float* activation(std::size_t layer) { return memory_.get() + first_unit(layer) * kStride; }
  float* scratch(std::size_t which) {
    return activation(shape_.layers()) + (shape_.outputs + which * widest_) * kStride;
  }

  Dense dense(std::size_t layer) const {
    return {weights_ + shape_.offset_of(layer), shape_.inputs_of(layer), shape_.outputs_of(layer),
            padded_rows(rows_), kStride};
  }

  void clear_padding(Block block, std::size_t units) const {
    for (std::size_t unit = 0; unit < units; ++unit) {
      std::fill_n(&block(unit, rows_), padded_rows(rows_) - rows_, 0.0F);
    }
  }

  Shape shape_;
  std::size_t widest_;
  hwy::AlignedFreeUniquePtr<float[]> memory_;
  const float* weights_ = nullptr;
  std::size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<Network> make_fused_network(const Shape& shape) {
  return std::make_unique<FusedNetwork>(shape);
}

}  // namespace leaklab::neural
