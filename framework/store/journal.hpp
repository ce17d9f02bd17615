// FILE.journal holds the cells finished since FILE was last replaced, and is the writer's lock.
// After a first line come records: a length, a checksum and an encoded cell.
#pragma once

#include <chrono>

#include "store/files.hpp"
#include "store/results.hpp"

namespace leaklab::host {

// The whole records in the journal of a result file; none if it has no journal.
std::vector<CellResult> read_journal(const std::filesystem::path& results);

class Journal {
 public:
  // Throws BadInput if another process writes these results, or the folder cannot be written.
  explicit Journal(const std::filesystem::path& results);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();  // removes the file if it holds no cell

  bool empty() const { return empty_; }
  void append(const CellResult& cell);
  void clear();

 private:
  void lock(const std::filesystem::path& results);

  std::filesystem::path file_;
  Descriptor descriptor_;
  bool empty_ = true;
  std::chrono::steady_clock::time_point synced_;
};

}  // namespace leaklab::host
