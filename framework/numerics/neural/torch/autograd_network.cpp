// The only file that includes LibTorch, and only its narrow headers: the usual ones take minutes to
// compile and lint.
#include <ATen/Parallel.h>
#include <ATen/core/Tensor.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <ATen/ops/from_blob.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "neural/network.hpp"

namespace leaklab::neural {
namespace {

// Room for any row's contrast set, and a limit on the memory that a huge batch takes.
constexpr std::size_t kLeastCapacity = 256;
constexpr std::size_t kMostCapacity = 65'536;

std::int64_t extent(std::size_t size) { return static_cast<std::int64_t>(size); }

at::Tensor borrow(Block block, std::size_t units, std::size_t rows) {
  return at::from_blob(block.data, {extent(units), extent(rows)}, {extent(block.stride), 1},
                       at::TensorOptions(at::kFloat));
}

class AutogradNetwork final : public Network {
 public:
  AutogradNetwork(const Shape& shape, std::size_t batch, bool cuda)
      : shape_(shape),
        capacity_(std::clamp(batch, kLeastCapacity, kMostCapacity)),
        device_(cuda ? at::kCUDA : at::kCPU),
        inputs_(shape.inputs * capacity_),
        outputs_(shape.outputs * capacity_),
        output_gradient_(shape.outputs * capacity_),
        weight_copy_(shape.weight_count()) {}

  std::size_t capacity() const override { return capacity_; }
  Block inputs() override { return {inputs_.data(), capacity_}; }
  Block output_gradient() override { return {output_gradient_.data(), capacity_}; }

  Block forward(std::span<const float> weights, std::size_t rows) override {
    // LibTorch's own threads would make sums, and so results, depend on their number.
    if (at::get_num_threads() != 1) at::set_num_threads(1);
    rows_ = rows;
    std::copy_n(weights.begin(), weight_copy_.size(), weight_copy_.begin());
    weights_ = leaf(flat(weight_copy_));
    input_ = leaf(borrow(inputs(), shape_.inputs, rows));
    output_ = input_;
    for (std::size_t layer = 0; layer < shape_.layers(); ++layer) {
      output_ = apply_layer(layer, output_);
      if (layer < shape_.hidden_layers) output_ = output_.relu();
    }
    const Block result{outputs_.data(), capacity_};
    borrow(result, shape_.outputs, rows).copy_(output_.detach());
    return result;
  }

  void backward(std::span<float> weight_gradient, Block input_gradient) override {
    output_.backward(borrow(output_gradient(), shape_.outputs, rows_).to(device_));
    if (!weight_gradient.empty()) flat(weight_gradient).add_(weights_.grad().cpu());
    if (input_gradient.data != nullptr) {
      borrow(input_gradient, shape_.inputs, rows_).copy_(input_.grad());
    }
  }

 private:
  at::Tensor flat(std::span<float> values) const {
    return borrow({values.data(), values.size()}, 1, shape_.weight_count());
  }

  at::Tensor leaf(const at::Tensor& values) const {
    return values.to(device_).detach().requires_grad_();
  }

  at::Tensor apply_layer(std::size_t layer, const at::Tensor& in) const {
    const std::int64_t offset = extent(shape_.offset_of(layer));
    const std::int64_t ins = extent(shape_.inputs_of(layer));
    const std::int64_t outs = extent(shape_.outputs_of(layer));
    const at::Tensor matrix = weights_.narrow(1, offset, outs * ins).view({outs, ins});
    const at::Tensor bias = weights_.narrow(1, offset + outs * ins, outs).view({outs, 1});
    return bias.addmm(matrix, in);
  }

  Shape shape_;
  std::size_t capacity_;
  at::Device device_;
  std::vector<float> inputs_;
  std::vector<float> outputs_;
  std::vector<float> output_gradient_;
  std::vector<float> weight_copy_;
  std::size_t rows_ = 0;
  at::Tensor weights_;
  at::Tensor input_;
  at::Tensor output_;
};

}  // namespace

std::unique_ptr<Network> make_autograd_network(const Shape& shape, std::size_t batch, bool cuda) {
  return std::make_unique<AutogradNetwork>(shape, batch, cuda);
}

bool cuda_available() { return at::detail::getCUDAHooks().hasCUDA(); }

}  // namespace leaklab::neural
