// Gathers what a record says of a job's files.
#pragma once

#include <leaklab/data.hpp>
#include <leaklab/record.hpp>

#include "digest/stamp.hpp"

namespace leaklab::host {

// Does nothing if no page is asked for.
class RecordKeeper {
 public:
  explicit RecordKeeper(const std::optional<std::filesystem::path>& page);

  // Hashes it, so call this before it is read. Both throw BadInput if the page would replace it.
  void input(const std::string& role, const Data& data, bool is_release = false);
  void keep_clear_of(const std::filesystem::path& file) const;

  // Throws BadInput if the page cannot go where it should.
  void check_page() const;

  // Throws BadInput if an input has changed since it was hashed.
  ReviewRecord finished() const;

 private:
  ReviewRecord record_;
  std::vector<std::pair<std::string, FileStamp>> stamps_;
};

// A file that the job writes, with the hash of its bytes; nothing if no page is asked for.
void add_output(ReviewRecord& record, ReviewRecord::File file, std::string_view bytes);

}  // namespace leaklab::host
