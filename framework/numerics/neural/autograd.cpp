#include "neural/autograd.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <leaklab/error.hpp>
#include <string>

#include "autograd_build.hpp"

namespace leaklab::neural {
namespace {

const Autograd* open_autograd() {
  Dl_info plugin{};
  dladdr(reinterpret_cast<void*>(&open_autograd), &plugin);
  const std::filesystem::path file =
      std::filesystem::weakly_canonical(plugin.dli_fname).parent_path() / "../autograd.so";
  const auto unusable = [](const std::string& reason) {
    return BadInput("fused = false and device = \"cuda\" need LibTorch: " + reason +
                    ". Use device = \"cpu\" with fused = true, or install LibTorch and build with "
                    "-DLEAKLAB_TORCH=ON");
  };
  // It is never closed: LibTorch has threads and thread-local data.
  void* handle = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw unusable(dlerror());
  const auto* found = static_cast<const Autograd*>(dlsym(handle, "leaklab_autograd"));
  // A cell records only the plugin's hash, so the plugin's bytes must decide which module runs.
  if (found == nullptr || std::string(found->build) != LEAKLAB_AUTOGRAD_BUILD) {
    throw unusable(file.lexically_normal().string() + " is from another build than the plugin");
  }
  return found;
}

}  // namespace

const Autograd& autograd() {
  static const Autograd* const opened = open_autograd();
  return *opened;
}

std::unique_ptr<Network> make_network(const Shape& shape, Engine engine, std::size_t batch) {
  if (engine == Engine::fused) return make_fused_network(shape);
  return autograd().make_network(shape, batch, engine == Engine::autograd_cuda);
}

}  // namespace leaklab::neural
