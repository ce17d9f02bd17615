// The files in a zip archive, one at a time, by minizip.
#pragma once

#include <memory>
#include <string>

#include "system/files.hpp"

namespace leaklab::tables {

// Failures throw BadInput, and quote nothing of the archive.
class Zip {
 public:
  Zip(host::Descriptor file, std::string label);

  // Moves to the start of a file, whose name may be in any letter case. False if there is none.
  bool open(const std::string& name);

  // Appends some more of it. False at its end, where its checksum is verified.
  bool read(std::string& bytes);

  [[noreturn]] void refuse() const;

 private:
  host::Descriptor file_;
  std::string label_;
  std::shared_ptr<void> archive_;
  bool reading_ = false;
};

}  // namespace leaklab::tables
