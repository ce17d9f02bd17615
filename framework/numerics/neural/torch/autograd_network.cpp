// The only file that includes LibTorch, and only its narrow headers: the usual ones take minutes to
// compile and lint.
#include <ATen/Parallel.h>
#include <ATen/core/Tensor.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <ATen/ops/from_blob.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "autograd_build.hpp"
#include "neural/autograd.hpp"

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

// LibTorch's own threads would make sums, and so results, depend on their number. Its
// set_num_threads() also sets the number for every later thread of the process. So this goes to
// OpenMP and MKL, whose settings belong to the calling thread, and puts them back afterwards.
class OneThread {
 public:
  OneThread() {
    if (set_openmp != nullptr) set_openmp(1);
    if (set_mkl != nullptr) mkl_ = set_mkl(1);
  }
  ~OneThread() {
    if (set_openmp != nullptr) set_openmp(openmp_);
    if (set_mkl != nullptr) set_mkl(mkl_);
  }
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;

 private:
  // Found by name, since each build of LibTorch brings its own OpenMP, and only some have MKL.
  static inline const auto set_openmp =
      reinterpret_cast<void (*)(int)>(dlsym(RTLD_DEFAULT, "omp_set_num_threads"));
  static inline const auto set_mkl =
      reinterpret_cast<int (*)(int)>(dlsym(RTLD_DEFAULT, "MKL_Set_Num_Threads_Local"));

  int openmp_ = at::get_num_threads();  // a thread's first call sets both, so it must come first
  int mkl_ = 0;
};

class AutogradNetwork final : public Network {
 public:
  AutogradNetwork(const Shape& shape, std::size_t batch, bool cuda)
      : shape_(shape),
        capacity_(std::clamp(batch, kLeastCapacity, kMostCapacity)),
        device_(cuda ? at::kCUDA : at::kCPU),
        inputs_(shape.inputs, capacity_),
        outputs_(shape.outputs, capacity_),
        output_gradient_(shape.outputs, capacity_),
        weight_copy_(shape.weight_count()) {}

  std::size_t capacity() const override { return capacity_; }
  Block inputs() override { return inputs_.block(); }
  Block output_gradient() override { return output_gradient_.block(); }

  Block forward(std::span<const float> weights, std::size_t rows) override {
    const OneThread alone;
    rows_ = rows;
    std::copy_n(weights.begin(), weight_copy_.size(), weight_copy_.begin());
    weights_ = leaf(flat(weight_copy_));
    input_ = leaf(borrow(inputs(), shape_.inputs, rows));
    output_ = input_;
    for (std::size_t layer = 0; layer < shape_.layers(); ++layer) {
      output_ = apply_layer(layer, output_);
      if (layer < shape_.hidden_layers) output_ = output_.relu();
    }
    const Block result = outputs_.block();
    borrow(result, shape_.outputs, rows).copy_(output_.detach());
    return result;
  }

  void backward(std::span<float> weight_gradient, Block input_gradient) override {
    const OneThread alone;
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
  Panel inputs_, outputs_, output_gradient_;
  std::vector<float> weight_copy_;
  std::size_t rows_ = 0;
  at::Tensor weights_;
  at::Tensor input_;
  at::Tensor output_;
};

std::unique_ptr<Network> make_autograd_network(const Shape& shape, std::size_t batch, bool cuda) {
  return std::make_unique<AutogradNetwork>(shape, batch, cuda);
}

bool cuda_available() { return at::detail::getCUDAHooks().hasCUDA(); }

}  // namespace

extern "C" [[gnu::visibility("default")]] const Autograd leaklab_autograd{
    LEAKLAB_AUTOGRAD_BUILD, make_autograd_network, cuda_available};

}  // namespace leaklab::neural
