#include "system/installation.hpp"

#include <dlfcn.h>
#include <link.h>

#include <span>

#include "digest/digest.hpp"

namespace leaklab::host {
namespace {

Dl_info own_library() {
  static const char anchor = 0;
  Dl_info library{};
  dladdr(&anchor, &library);
  return library;
}

// The loader may know the library by a relative name, so this cannot wait for its first use.
const std::filesystem::path own_prefix = [] {
  std::error_code unknown_place;
  return std::filesystem::canonical(own_library().dli_fname, unknown_place)
      .parent_path()
      .parent_path();
}();

}  // namespace

const std::filesystem::path& install_prefix() { return own_prefix; }

// The notes of an ELF file hold its build id, which the linker derives from all its content.
const std::string& program_hash() {
  static const std::string hash = [] {
    const auto* base = static_cast<const char*>(own_library().dli_fbase);
    const auto& header = *reinterpret_cast<const ElfW(Ehdr)*>(base);
    std::string notes;
    for (const auto& segment :
         std::span(reinterpret_cast<const ElfW(Phdr)*>(base + header.e_phoff), header.e_phnum)) {
      if (segment.p_type == PT_NOTE) notes.append(base + segment.p_offset, segment.p_filesz);
    }
    return digest(notes);
  }();
  return hash;
}

}  // namespace leaklab::host
