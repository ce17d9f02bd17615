// FILE.journal holds the cells finished since FILE was last replaced, and is the writer's lock.
// After a first line come records: a length, a checksum and an encoded cell.
#pragma once

#include <chrono>

#include "results/results.hpp"
#include "system/files.hpp"
#include "system/locks.hpp"
#include "system/monitor.hpp"

namespace leaklab::host {

// For a caller that takes the damage from Results::caveats, or cannot meet any.
inline void unheard(const std::string& /*warning*/) {}

// The whole records in the journal of a result file; none if it has no journal. It warns of damaged
// records, but not of a last one that is cut short, which any killed writer may leave.
std::vector<CellResult> read_journal(const std::filesystem::path& results,
                                     const Warn& warn = unheard);

class Journal {
 public:
  // Throws BadInput if another process writes these results, or the folder cannot be written.
  explicit Journal(const std::filesystem::path& results, const Warn& warn = unheard);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();  // removes the file if it holds no record

  bool empty() const { return empty_; }
  void append(const CellResult& cell);
  void clear();

 private:
  void lock(const std::filesystem::path& results, const Warn& warn);

  std::filesystem::path file_;
  LockLink link_;
  Descriptor descriptor_;
  bool empty_ = true;
  std::chrono::steady_clock::time_point synced_;
};

}  // namespace leaklab::host
