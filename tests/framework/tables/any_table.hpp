// Reads a table of any format in both ways, as text and keys that a test can compare.
#pragma once

#include <zlib.h>

#include "reading.hpp"
#include "system/files.hpp"
#include "tables/stream_rows.hpp"

namespace leaklab::test {

using Texts = std::vector<std::string>;
using KeyRows = std::vector<std::vector<tables::Key>>;

class AnyTable : public Reading {
 protected:
  static std::string fixture(const std::string& name) {
    return source_dir() / "tests/framework/tables" / name;
  }

  // The table with its gaps, or the error.
  std::string shown(const Data& data, const Texts& columns = {}, const Settings& settings = {}) {
    try {
      tables::TableOptions options = tables::table_options_from(Value::table(settings));
      options.columns = columns;
      options.missing = tables::Missing::pass;
      return describe(tables::read_table(data, options, lab.context()));
    } catch (const BadInput& error) {
      return std::string("error: ") + error.what();
    }
  }

  std::string packed(const std::string& name, const std::string& bytes) {
    gzFile file = gzopen(folder.path(name).c_str(), "wb");
    gzwrite(file, bytes.data(), static_cast<unsigned>(bytes.size()));
    gzclose(file);
    return folder.path(name);
  }
};

inline KeyRows private_rows(const Data& data, const tables::StreamOptions& options) {
  KeyRows all;
  for (tables::RowStream rows(data, options); rows.next();) {
    all.emplace_back();
    for (std::size_t i = 0; i < options.columns.size(); ++i) all.back().push_back(rows[i].key());
  }
  return all;
}

inline KeyRows keys_of(const std::vector<Texts>& rows) {
  KeyRows all;
  for (const Texts& row : rows) {
    all.emplace_back();
    for (const std::string& cell : row) all.back().push_back(tables::Key::typed(cell, {}));
  }
  return all;
}

// Whether `more` is `rows`, with at most one other row put in at that place.
inline bool differ_by_one_row(const KeyRows& rows, KeyRows more, std::size_t place) {
  if (more.size() == rows.size() + 1) more.erase(more.begin() + static_cast<long>(place));
  return more == rows;
}

}  // namespace leaklab::test
