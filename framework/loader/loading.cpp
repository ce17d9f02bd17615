#include "loader/loading.hpp"

#include <map>
#include <mutex>

#include "digest/digest.hpp"

namespace leaklab::host {
namespace {

struct LoadedLibrary {
  FileStamp stamp;
  std::string hash;
};

std::mutex loaded_lock;
std::map<std::filesystem::path, LoadedLibrary> loaded_libraries;

}  // namespace

LoadGuard& load_guard() {
  static LoadGuard guard;
  return guard;
}

void record_loaded(const std::filesystem::path& file, const FileStamp& before) {
  const std::scoped_lock lock(loaded_lock);
  // The loader knows a library by its name, and never reads that name again.
  if (loaded_libraries.contains(file)) return;
  std::string hash = digest_file(file);
  if (before.touched()) hash = unknown_hash;
  loaded_libraries.emplace(file, LoadedLibrary{before, std::move(hash)});
}

const std::string& loaded_hash(const std::filesystem::path& file) {
  const std::scoped_lock lock(loaded_lock);
  LoadedLibrary& library = loaded_libraries.at(file);
  if (library.stamp.touched_in_place()) library.hash = unknown_hash;
  return library.hash;
}

const std::string& program_hash() {
  static const std::string hash = digest_file("/proc/self/exe");
  return hash;
}

}  // namespace leaklab::host
