// Where runs of blanks divide the cells, an empty cell leaves no mark but a wider gap. A ruler is
// made from the header alone, and judges each short row by itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tables/records.hpp"

namespace leaklab::tables {

// As the first cell of NumPy's header "# a b", which names no column.
bool is_bare_sign(std::string_view cell);

// Which cells a row lacks.
enum class Lack : std::uint8_t {
  filled_in,     // the row now has them, as empty cells
  last,          // each of the others stands under its name
  perhaps_last,  // no gap is wider than one blank
  not_shown
};

class Ruler {
 public:
  Ruler() = default;
  Ruler(std::string_view header, char delimiter);

  // Under a header of single blanks, a row with one blank for each delimiter of `width` cells gets
  // its empty cells back. So pandas and R write them.
  Lack place(Record& record, std::size_t width) const;

  // Each cell starts or ends where its name does.
  bool is_aligned(const Record& record) const;

  // One blank stands before the names, as over the index of pandas.
  bool has_unnamed_first() const { return single_ && indent_ == 1; }

 private:
  struct Span {
    std::size_t start;
    std::size_t end;
  };

  std::vector<Span> spans_of(std::string_view text) const;
  static bool has_single_blanks(const std::vector<Span>& spans);

  char delimiter_ = whitespace;
  std::vector<Span> names_;
  std::size_t indent_ = 0;
  bool single_ = false;
};

}  // namespace leaklab::tables
