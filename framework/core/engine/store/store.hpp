// A result file with its journal. A cell is safe once it is in the journal; the file, which HDF5
// could not keep whole through a kill, is only ever replaced.
#pragma once

#include <filesystem>
#include <functional>
#include <unordered_map>

#include "results/results.hpp"
#include "store/encoding.hpp"
#include "store/journal.hpp"

namespace leaklab::host {

// For readers: the file, and what its journal adds. Throws BadInput.
Results load_results(const std::filesystem::path& file, const Warn& warn = unheard);

// The one writer of a result file.
class Store {
 public:
  // Takes the lock and loads what is there. Throws BadInput, and changes nothing, if the file is
  // in use, foreign or damaged. With no file name, the cells stay in memory.
  explicit Store(std::filesystem::path file, const Warn& warn = unheard);

  const std::filesystem::path& file() const { return file_; }

  const CellResult* find(const std::string& id) const;

  // Makes a stored cell stale, so that a run which is stopped still computes it when it resumes.
  void outdate(const std::string& id);

  // States the cells that belong in the file, in order. Stored cells that are not among them, or
  // not `current`, are retired.
  void begin(Fields provenance, std::vector<std::string> order,
             const std::function<bool(std::size_t, const CellResult&)>& current);

  void add(CellResult cell);

  // Replaces the file if that takes a small share of the time.
  void checkpoint();
  void save();

  CellList cells() const;
  std::vector<CellResult> take_cells();

 private:
  struct Slot {
    CellResult cell;
    bool shown = false;
  };

  std::filesystem::path file_;  // absolute, since the program may change its folder
  std::optional<Journal> journal_;
  Fields provenance_;
  std::vector<std::string> order_;
  std::unordered_map<std::string, Slot> slots_;
  bool changed_ = false;
  std::chrono::steady_clock::time_point next_checkpoint_;
};

// Results as an HDF5 file; docs/results.md gives the layout.
inline constexpr std::int64_t result_format_version = 2;

// Replaces the file whole.
void write_result_file(const std::filesystem::path& file, const Fields& provenance,
                       const CellList& cells, const CellList& retired);

// Throws BadInput if the file is missing, foreign, damaged or of a later version.
Results read_result_file(const std::filesystem::path& file);

// Cells of format version 1 have no evidence, and keep tuning's verdict among their parameters.
// Gives such a cell the evidence that its intervals and parameters show, and no more.
void add_version_one_evidence(CellResult& cell);

}  // namespace leaklab::host
