#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "digest/digest.hpp"
#include "loader/library.hpp"

namespace leaklab::host {
namespace {

namespace fs = std::filesystem;

// The loader's record of a library by the name it was asked for.
const link_map* record_of(const char* name) {
  void* handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return nullptr;
  link_map* record = nullptr;
  dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&record));
  dlclose(handle);
  return record;
}

// The DT_NEEDED entries of elf(5).
std::vector<const char*> needed_names(const link_map& library) {
  ElfW(Addr) texts = 0;
  for (const auto* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) texts = entry->d_un.d_ptr;
  }
  if (texts < library.l_addr) texts += library.l_addr;  // not every loader has relocated it
  std::vector<const char*> names;
  for (const auto* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag != DT_NEEDED) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): ELF gives addresses as numbers
    names.push_back(reinterpret_cast<const char*>(texts + entry->d_un.d_val));
  }
  return names;
}

void add_dependencies(const link_map* library, std::vector<fs::path>& files) {
  if (library == nullptr) return;
  for (const char* name : needed_names(*library)) {
    const link_map* needed = record_of(name);
    if (needed == nullptr || std::ranges::count(files, fs::path(needed->l_name)) > 0) continue;
    files.emplace_back(needed->l_name);
    add_dependencies(needed, files);
  }
}

std::vector<fs::path> dependencies_of(const link_map* library) {
  std::vector<fs::path> files;
  add_dependencies(library, files);
  return files;
}

fs::path real_folder(const fs::path& file) {
  std::error_code gone;
  return fs::canonical(file.parent_path(), gone);
}

// What a library links, directly or not, in an order that its own bytes and theirs decide. The
// folders of the host's own libraries are left out: they are the system's, and hold gigabytes.
std::vector<fs::path> own_dependencies(const fs::path& loaded) {
  static const std::set<fs::path> system_folders = [] {
    std::set<fs::path> folders;
    static const char anchor = 0;
    Dl_info place{};
    void* own = nullptr;
    dladdr1(&anchor, &place, &own, RTLD_DL_LINKMAP);
    for (const fs::path& file : dependencies_of(static_cast<const link_map*>(own)))
      folders.insert(real_folder(file));
    return folders;
  }();
  std::vector<fs::path> files = dependencies_of(record_of(fs::absolute(loaded).c_str()));
  std::erase_if(files,
                [](const fs::path& file) { return system_folders.contains(real_folder(file)); });
  return files;
}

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
