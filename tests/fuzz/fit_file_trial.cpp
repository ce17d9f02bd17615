#include "fit_file_trial.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <leaklab/render.hpp>
#include <sstream>
#include "system/files.hpp"

namespace leaklab::test {
namespace {

std::filesystem::path in_memory(const std::string& bytes) {
  static const int file = memfd_create("fit", 0);
  if (ftruncate(file, 0) != 0 || lseek(file, 0, SEEK_SET) != 0 || !host::write_all(file, bytes)) {
    throw std::runtime_error("cannot write a file in memory");
  }
  return "/proc/self/fd/" + std::to_string(file);
}

}  // namespace

std::string resealed(std::string file) {
  constexpr std::size_t checksum_size = 32;
  const std::size_t checksum = file.find('\n') + 1;
  if (file.size() < checksum + checksum_size) return file;
  const std::string covered = file.starts_with("leaklab fit 1") ? "" : file.substr(0, checksum);
  return file.replace(checksum, checksum_size,
                      host::digest(covered + file.substr(checksum + checksum_size)));
}

FitFileTrial::FitFileTrial(const std::filesystem::path& fixtures, const std::string& name,
                           host::PluginHost& plugins)
    : plugins_(plugins),
      spec_(host::read_spec({fixtures / (name + ".toml")}, plugins.catalog())),
      saved_{host::read_file(fixtures / (name + ".fit"))} {
  host::ReleasePlan saving = plan();
  saving.save_fit = true;
  Recorder reports;
  saved_.push_back(host::make_release(saving, {plugins_, reports}).fit);
}

host::ReleasePlan FitFileTrial::plan() const {
  host::ReleasePlan plan{spec_, spec_.sources.front(), spec_.mechanisms.front()};
  plan.max_leakage = 1;
  return plan;
}

bool FitFileTrial::accepts(const std::string& file) const {
  host::ReleasePlan loading = plan();
  loading.load_fit = in_memory(file);
  Recorder reports;
  try {
    const Release release = host::make_release(loading, {plugins_, reports});
    if (release.refusal.empty() == (release.table.rows() == 0)) {
      throw std::logic_error("there must be either a release or a refusal");
    }
    if (!release.refusal.empty()) return false;
    std::ostringstream statement;
    print_text(release, statement);
  } catch (const BadInput&) {
    return false;
  }
  return true;
}

}  // namespace leaklab::test
