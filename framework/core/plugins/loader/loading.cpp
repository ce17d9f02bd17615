#include "loader/loading.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "digest/digest.hpp"
#include "loader/dependencies.hpp"

namespace leaklab::host {
namespace {

namespace fs = std::filesystem;

struct LoadedLibrary {
  std::vector<FileStamp> stamps;  // of its file, and of those that it brought
  std::string hash;
};

std::mutex loaded_lock;
std::map<fs::path, LoadedLibrary> loaded_libraries;

// The loader knows a library by its name, and never reads that name again.
const LoadedLibrary& recorded(const fs::path& file, const FileStamp& before) {
  if (const auto known = loaded_libraries.find(file); known != loaded_libraries.end()) {
    return known->second;
  }
  LoadedLibrary library{{before}, digest_file(file)};
  if (before.touched()) library.hash = unknown_hash;
  return loaded_libraries[file] = std::move(library);
}

}  // namespace

void record_loaded(const fs::path& file, const FileStamp& before) {
  const std::scoped_lock lock(loaded_lock);
  if (loaded_libraries.contains(file)) return;
  LoadedLibrary library = recorded(file, before);
  for (const fs::path& brought : own_dependencies(file)) {
    const FileStamp stamp(brought);
    const LoadedLibrary& part = recorded(brought, stamp);
    library.stamps.push_back(part.stamps.front());
    const bool known = library.hash != unknown_hash && part.hash != unknown_hash;
    library.hash = known ? digest(library.hash + part.hash) : std::string(unknown_hash);
  }
  loaded_libraries[file] = std::move(library);
}

const std::string& loaded_hash(const fs::path& file) {
  const std::scoped_lock lock(loaded_lock);
  LoadedLibrary& library = loaded_libraries.at(file);
  if (std::ranges::any_of(library.stamps, &FileStamp::touched_in_place))
    library.hash = unknown_hash;
  return library.hash;
}

}  // namespace leaklab::host
