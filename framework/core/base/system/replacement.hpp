// A file's new content, written beside it as FILE.partial and then put in its place at one stroke.
#pragma once

#include "system/files.hpp"
#include "system/locks.hpp"

namespace leaklab::host {

// leaklab's own kinds of file, as their first bytes tell them.
enum class Content : std::uint8_t { other, ledger, fit, results, journal };

// Throws BadInput if the file is of one of those kinds, and `content` is not of the same.
void check_replaceable(const std::filesystem::path& file, Content content);

class Replacement {
 public:
  // Checks as above, and writes. A fit is for its owner alone, from its first byte on. Any other
  // file keeps the permissions that it had. A pipe or a device is written to at once.
  Replacement(std::filesystem::path file, std::string_view bytes, Content content);
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement();  // unless committed, leaves all as it was

  void commit();

 private:
  std::filesystem::path file_;
  std::filesystem::path target_;  // where links lead
  LockLink link_;
  Descriptor output_;
};

}  // namespace leaklab::host
