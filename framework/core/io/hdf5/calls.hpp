// For the files of this folder alone, which are all that call the library.
#pragma once

#include <hdf5.h>

#include <stdexcept>
#include <string>

namespace leaklab::host::hdf5 {

template <class Result>
Result checked(Result result) {
  if (result >= 0) return result;
  std::string reason = "an HDF5 call failed";
  const auto innermost = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, innermost, &reason);
  throw std::runtime_error(reason);
}

inline std::string take_text(char* text) {
  std::string copy = text == nullptr ? "" : text;
  H5free_memory(text);
  return copy;
}

}  // namespace leaklab::host::hdf5
