// Saves one table in each format that the product reads.
#pragma once

#include <cstdint>
#include <ostream>

#include "support/workspace.hpp"

namespace leaklab::test {

using Cells = std::vector<std::string>;
using CellRows = std::vector<Cells>;

struct FileFormat {
  enum class Container : std::uint8_t { text, npy_records, npy_matrix, h5_records, h5_group };

  std::string label;
  std::string file;  // packed if it ends in .gz
  Container container = Container::text;
  char delimiter = ',';
  std::string line_end = "\n";
  bool header = true;
  bool utf16 = false;
  std::size_t user_block = 0;

  bool names_columns() const { return header && container != Container::npy_matrix; }

  friend std::ostream& operator<<(std::ostream& out, const FileFormat& format) {
    return out << format.label;
  }
};

std::vector<FileFormat> file_formats();

// Text holds the cells as they are, with no quoting. An array's column is int64, float32 or text,
// by what all its cells allow, so one row can change its type; its rows are cut or padded to fit.
void save_table(const Workspace& folder, const FileFormat& format, const Cells& names,
                const CellRows& rows);

}  // namespace leaklab::test
