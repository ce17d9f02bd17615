// A cell of a private row, which can be compared and read as a number, but never shown: no type
// here gives a text back.
//
// One rule says what is equal, in every format. Numbers are equal by their exact value (7, 7.0, 07,
// and true for 1), dates by their moment, all missing cells to each other, and texts when tidied.
#pragma once

#include <leaklab/data.hpp>

#include <compare>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tables/format.hpp"

namespace leaklab::tables {

// What a cell or a typed text stands for.
class Key {
 public:
  struct Hash {
    std::size_t operator()(const Key& key) const { return std::hash<std::string>()(key.form_); }
  };

  // A plain number has a decimal point whatever the format; the rest is read as a cell is.
  static Key typed(std::string_view text, const Format& format);

  bool missing() const { return form_.empty(); }
  bool operator==(const Key& other) const { return form_ == other.form_; }

 private:
  friend class Cell;
  friend class Keys;

  static Key of(const std::string& tidied, const Format& format);

  std::string form_;  // a letter for the kind, and then the value in its one spelling
  double number_ = std::numeric_limits<double>::quiet_NaN();
};

// Valid until the next row is read.
class Cell {
 public:
  Cell(std::string_view text, const Format& format) : text_(text), format_(&format) {}
  Cell(const Data::Column& block, std::size_t row, const Format& format);

  // A finite number, a boolean as 0 or 1, or a date as days since 1970. With no `decimal`, 1.234
  // has a decimal point, and 1,234 a decimal comma only between semicolons. With no `dates`, a date
  // like 01/02/2024 is not read.
  std::optional<double> number() const;

  Key key() const;

  // Exact between two numbers or two dates; beside a number, a date is its days. Else unordered.
  std::partial_ordering compare(const Key& other) const;

 private:
  friend class Keys;

  std::string tidied() const;
  bool marked_missing() const;  // by the format's `na`

  std::string_view text_;
  const Data::Column* numbers_ = nullptr;  // if it is stored as a number
  std::size_t row_ = 0;
  const Format* format_;
};

// Texts that the user has declared, to be found in cells. One of `na` finds every missing cell.
class Keys {
 public:
  Keys(const std::vector<std::string>& typed, const Format& format);

  // Of several that the cell equals, the one that is spelled like it, or else the first.
  std::optional<std::size_t> find(const Cell& cell) const;

  // The first that equals an earlier one.
  std::optional<std::size_t> repeated() const { return repeated_; }

 private:
  std::unordered_map<std::string, std::size_t> by_spelling_;
  std::unordered_map<Key, std::size_t, Key::Hash> by_key_;
  std::optional<std::size_t> repeated_;
  bool only_texts_ = true;
};

}  // namespace leaklab::tables
