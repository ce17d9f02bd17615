// What a worker is asked in a run. A request stands by itself, so no worker reads the spec.
#pragma once

#include "executors/wire.hpp"
#include "runner/provenance.hpp"

namespace leaklab::host {

// Tries a source with these mechanisms, or with no source these methods.
struct CheckTask {
  std::optional<Entry> source;
  std::vector<Entry> entries;
  std::size_t most_samples = 0;
  std::size_t threads = 1;
};

struct Checked {
  std::vector<bool> learns;       // by mechanism
  std::size_t drawn_columns = 0;  // 0 if the source has rows of its own
};

struct CellTask {
  std::string id;
  Entry source;
  std::size_t samples = 0;
  Entry mechanism;
  std::size_t repeat = 1;
  Entry method;
  std::size_t group = 0;
  std::int64_t seed = 1;
  std::string unit;
  InputFiles files;  // of its entries
  std::size_t threads = 1;

  Point point() const { return {source, samples, mechanism, repeat, method}; }
};

struct Computed {
  CellResult cell;
  std::vector<std::string> warnings;
};

// A cell with no numbers yet, and one that says why it has none.
CellResult blank_cell(const CellTask& task);
CellResult failed_cell(const CellTask& task, const std::string& message, double seconds);

std::string encoded(const Computed& computed);

}  // namespace leaklab::host

namespace cereal {

LEAKLAB_WIRE(host::InputFile, stamp, hash, changed)
LEAKLAB_WIRE(host::CheckTask, source, entries, most_samples, threads)
LEAKLAB_WIRE(host::Checked, learns, drawn_columns)
LEAKLAB_WIRE(host::CellTask, id, source, samples, mechanism, repeat, method, group, seed, unit,
             files, threads)

}  // namespace cereal
