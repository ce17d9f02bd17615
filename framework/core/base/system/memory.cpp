#include "system/memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

namespace leaklab::host {
namespace {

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
