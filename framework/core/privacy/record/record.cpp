#include "record/record.hpp"

#include <unistd.h>

#include "digest/digest.hpp"
#include "executors/wire.hpp"
#include "system/replacement.hpp"
#include "tables/unicode.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {

namespace fs = std::filesystem;

RecordKeeper::RecordKeeper(const std::optional<fs::path>& page) {
  if (!page) return;
  need(!page->empty(), "‹record› needs the name of a file");
  record_ = {fs::absolute(*page), utc_now()};
}

void RecordKeeper::keep_clear_of(const fs::path& file) const {
  if (record_.file.empty() || file.empty()) return;
  std::error_code absent;
  const fs::path place = fs::weakly_canonical(fs::absolute(file), absent);
  need(!fs::equivalent(file, record_.file, absent) && place != fs::weakly_canonical(record_.file),
       "the ‹record› would replace {}, which this job uses; name another file", file.string());
}

void RecordKeeper::input(const std::string& role, const Data& data, bool is_release) {
  if (record_.file.empty()) return;
  ReviewRecord::File& file = record_.files.emplace_back(
      ReviewRecord::File{role, data.name(), "", data.in_memory(), is_release});
  if (data.in_memory()) {
    file.hash = digest(pack_table(data));
    return;
  }
  keep_clear_of(data.name() == "-" ? "/dev/stdin" : data.name());
  if (data.name() == "-" || !fs::is_regular_file(data.name())) return;
  stamps_.emplace_back(data.name(), FileStamp(data.name()));
  file.hash = digest_file(data.name());
}

void RecordKeeper::check_page() const {
  const fs::path& page = record_.file;
  if (page.empty()) return;
  const std::string ending = tables::ascii_lower(page.extension().string());
  need(ending == ".html" || ending == ".htm", "cannot write {}: end ‹record› in .html",
       page.string());
  const fs::path folder = fs::weakly_canonical(page).parent_path();
  need(fs::is_directory(folder) && !fs::is_directory(page) && access(folder.c_str(), W_OK) == 0,
       "cannot write {}: name a file in a folder that exists and may be written to", page.string());
  check_replaceable(page, Content::other);
}

ReviewRecord RecordKeeper::finished() const {
  for (const auto& [name, stamp] : stamps_) {
    need(!stamp.touched(), "{} was changed meanwhile, so its hash is in doubt; nothing was written",
         name);
  }
  return record_;
}

void add_output(ReviewRecord& record, ReviewRecord::File file, std::string_view bytes) {
  if (record.file.empty()) return;
  file.hash = digest(bytes);
  record.files.push_back(std::move(file));
}

}  // namespace leaklab::host
