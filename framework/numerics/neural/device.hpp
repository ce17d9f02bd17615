// The parameters by which every neural plugin chooses where and how it trains.
#pragma once

#include <string>

#include <leaklab/error.hpp>
#include <leaklab/parameters.hpp>

#include "neural/autograd.hpp"

namespace leaklab::neural {

class DeviceChoice {
 public:
  void declare(Parameters& parameters) {
    parameters.add("device", device_, "Where to train; cuda needs a LibTorch built with it")
        .one_of({"cpu", "cuda"});
    parameters.add("fused", fused_,
                   "On the CPU, train with fused kernels, not LibTorch's autograd");
  }

  Engine engine() const {
    if (device_ == "cpu" && fused_) return Engine::fused;
    const Autograd& torch = autograd();
    if (device_ == "cpu") return Engine::autograd_cpu;
    if (torch.cuda_available()) return Engine::autograd_cuda;
    throw BadInput(
        "device = \"cuda\" is not available: LibTorch was built without CUDA, or finds no GPU. "
        "Use device = \"cpu\", or build against a LibTorch with CUDA");
  }

 private:
  std::string device_ = "cpu";
  bool fused_ = true;
};

}  // namespace leaklab::neural
