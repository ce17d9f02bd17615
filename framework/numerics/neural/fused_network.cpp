#include <algorithm>
#include <utility>

#include "neural/network.hpp"

namespace leaklab::neural {
namespace {

constexpr std::size_t kCapacity = 256;
// A stride of a power of two would put the same row of every unit in the same few cache sets.
constexpr std::size_t kGap = 16;

class FusedNetwork final : public Network {
 public:
  FusedNetwork(const Shape& shape, Activation hidden)
      : shape_(shape),
        hidden_(hidden),
        values_(first_unit(shape.layers()) + shape.outputs, kCapacity, kGap),
        slopes_(hidden == Activation::silu ? shape.hidden_layers * shape.width : 0, kCapacity,
                kGap),
        above_(std::max({shape.inputs, shape.width, shape.outputs}), kCapacity, kGap),
        below_(above_) {}

  std::size_t capacity() const override { return kCapacity; }
  Block inputs() override { return values_.block(); }
  Block output_gradient() override { return above_.block(); }

  Block forward(std::span<const float> weights, std::size_t rows) override {
    weights_ = weights.data();
    rows_ = rows;
    clear_padding(inputs(), shape_.inputs);
    for (std::size_t layer = 0; layer < shape_.layers(); ++layer) {
      kernels().forward(dense(layer), into(layer), gate_into(layer + 1), into(layer + 1));
    }
    return {into(shape_.layers()), values_.stride()};
  }

  void backward(std::span<float> weight_gradient, Block input_gradient) override {
    clear_padding(output_gradient(), shape_.outputs);
    float* above = above_[0];
    float* below = below_[0];
    for (std::size_t layer = shape_.layers(); layer-- > 0;) {
      if (!weight_gradient.empty()) {
        kernels().add_weight_gradient(dense(layer), into(layer), above,
                                      weight_gradient.data() + shape_.offset_of(layer));
      }
      if (layer == 0 && input_gradient.data == nullptr) return;
      kernels().input_gradient(dense(layer), above, gate_into(layer), below);
      std::swap(above, below);
    }
    for (std::size_t unit = 0; unit < shape_.inputs; ++unit) {
      std::copy_n(above + unit * values_.stride(), rows_, input_gradient[unit]);
    }
  }

 private:
  std::size_t first_unit(std::size_t layer) const {
    return layer == 0 ? 0 : shape_.inputs + (layer - 1) * shape_.width;
  }
  float* into(std::size_t layer) { return values_[first_unit(layer)]; }
  Gate gate_into(std::size_t layer) {
    if (layer == 0 || layer == shape_.layers()) return {};
    return {hidden_,
            hidden_ == Activation::silu ? slopes_[(layer - 1) * shape_.width] : into(layer)};
  }

  Dense dense(std::size_t layer) const {
    const std::size_t ins = shape_.inputs_of(layer);
    const std::size_t outs = shape_.outputs_of(layer);
    const float* weights = weights_ + shape_.offset_of(layer);
    return {weights, weights + ins * outs, ins, outs, padded_rows(rows_), values_.stride()};
  }

  void clear_padding(Block block, std::size_t units) const {
    for (std::size_t unit = 0; unit < units; ++unit) {
      std::fill_n(&block(unit, rows_), padded_rows(rows_) - rows_, 0.0F);
    }
  }

  Shape shape_;
  Activation hidden_;
  Panel values_;  // each layer's inputs, then the outputs
  Panel slopes_;
  Panel above_, below_;  // gradients
  const float* weights_ = nullptr;
  std::size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<Network> make_fused_network(const Shape& shape, Activation hidden) {
  return std::make_unique<FusedNetwork>(shape, hidden);
}

}  // namespace leaklab::neural
