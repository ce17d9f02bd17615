#include "system/surroundings.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>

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

void lower_to_file(std::size_t& bytes, const std::filesystem::path& file) {
  std::size_t limit = 0;
  if (std::ifstream(file) >> limit) bytes = std::min(bytes, limit);
}

// A batch job's limit may sit on any ancestor of its group.
void lower_to_control_group(std::size_t& bytes) {
  const std::filesystem::path root = "/sys/fs/cgroup";
  lower_to_file(bytes, root / "memory/memory.limit_in_bytes");
  lower_to_file(bytes, root / "memory.max");
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    std::filesystem::path group = root;
    for (const auto& part : std::filesystem::path(line.substr(4))) {
      group /= part;
      lower_to_file(bytes, group / "memory.max");
    }
  }
}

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
      if (segment.p_type == PT_NOTE) notes.append(base + segment.p_vaddr, segment.p_filesz);
    }
    return digest(notes);
  }();
  return hash;
}

std::size_t usable_memory() {
  auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) *
               static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0) bytes = std::min<std::size_t>(bytes, limit.rlim_cur);
  }
  lower_to_control_group(bytes);
  return bytes;
}

}  // namespace leaklab::host
