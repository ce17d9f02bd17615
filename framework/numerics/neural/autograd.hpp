// The module autograd.so, which holds all that links LibTorch and is opened only when it is needed.
#pragma once

#include "neural/network.hpp"

namespace leaklab::neural {

// The module exports one of these, as `leaklab_autograd`.
struct Autograd {
  const char* build;  // LEAKLAB_AUTOGRAD_BUILD
  std::unique_ptr<Network> (*make_network)(const Shape& shape, std::size_t batch, bool cuda);
  bool (*cuda_available)();
};

// Looks in the folder above that of the calling plugin, and throws BadInput if it cannot be used.
const Autograd& autograd();

}  // namespace leaklab::neural
