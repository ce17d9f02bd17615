// A saved fit, applied to rows that have no secret.
#pragma once

#include <leaklab/release.hpp>

namespace leaklab {

struct ApplyRequest {
  std::filesystem::path fit_file{};
  std::string fit{};  // or else the bytes of one, as a Release has them
  Data data{};        // with the columns that the fit read; others are left out
  std::optional<std::filesystem::path> out{};  // a CSV or .parquet file to write
  std::vector<std::string> carry{};            // columns, such as ids, to copy as they are
  bool keep_order = false;                     // of the rows, which can leak
  Settings reading{};                          // the keys on format in docs/data-files.md
  bool allow_commands = false;                 // lets the fit run the programs that it names
  bool in_memory = false;                      // also give `typed_cells`
};

struct Applied {
  std::string file;  // `out`
  std::string mechanism;
  std::size_t rows = 0;
  std::vector<std::string> columns;
  std::vector<std::string> carried;
  bool shuffled = true;
  // What was found on the fit's own table. Nothing is verified on these rows.
  std::string unit = "nats";  // for showing; all numbers here are in nats
  Findings findings;
  std::vector<Data::Column> cells;  // as in a Release
  std::vector<Data::Column> typed_cells;
  Messages warnings;
};

}  // namespace leaklab
