// Columns that an attacker knows. Between the host and plugins they travel behind those of the
// target, with a mark at the end of each name; docs/writing-plugins.md says who gets them.
#pragma once

#include <leaklab/frame.hpp>

namespace leaklab::certificate {

// No column of a file ends in a space.
inline constexpr std::string_view known_mark = " (known) ";

inline bool is_known(const ColumnView& column) {
  return std::string_view(column.raw().name).ends_with(known_mark);
}

inline void add_known(const FrameBuilder& target, FrameView known) {
  for (const ColumnView column : known) {
    const std::string name = column.name().append(known_mark);
    leaklab_column marked = column.raw();
    marked.name = name.c_str();
    target.copy({marked, known.rows()});
  }
}

// A copy of them, under their own names.
inline Frame known_in(FrameView target) {
  Frame known;
  for (const ColumnView column : target) {
    if (!is_known(column)) continue;
    std::string name = column.name();
    name.resize(name.size() - known_mark.size());
    known.add(std::move(name), {column.values().begin(), column.values().end()}, column.type(),
              column.levels());
  }
  return known;
}

}  // namespace leaklab::certificate
