// Finds the columns that a user asks for in a list of names: by name, by a pattern such as PC*, by
// a range a..b, and leaving out !name. An item is a pattern only where no column has that name.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace leaklab::tables {

// Whether the item would be a pattern, a range or an exclusion, if it is no column's name.
bool looks_like_pattern(std::string_view item);

struct ColumnChoice {
  std::size_t column;
  std::string name;  // as the user spelled it
  std::size_t role;
};

// Errors are BadInput, and do not say which table is meant.
class ColumnFinder {
 public:
  using Names = std::vector<std::string>;
  using Columns = std::vector<std::size_t>;
  using Lists = std::map<std::string, std::pair<std::size_t, std::size_t>>;

  explicit ColumnFinder(const Names& names);

  // Patterns find only the `ordinary` columns. The name of a list stands for its parts: the first,
  // and how many. The `advice` ends the message about a column that is not there.
  ColumnFinder(Names names, const Columns& ordinary, const Lists& lists, std::string advice);

  // The columns that each list asks for, list after list. A pattern leaves out what any list names,
  // and what an earlier one has taken; one that is left with nothing is an error. Items in a row,
  // not all of them columns, are one name if a column has it with commas between them.
  std::vector<ColumnChoice> choose(const std::vector<Names>& roles) const;

  // The value for each column, from values by item. A name beats a pattern, and a pattern beats a
  // wider one; other patterns must agree where they overlap.
  std::map<std::size_t, std::string> assign(const std::map<std::string, std::string>& values) const;

 private:
  struct Item {
    std::string text;
    Columns columns{};
    bool named = false;
    bool excludes = false;
  };

  Columns named(const std::string& name) const;
  Columns in_range(const std::string& range) const;
  Columns matching(const std::string& pattern) const;
  Item item_of(const std::string& text) const;
  Names rejoined(const Names& pieces) const;
  std::vector<Item> items_of(const Names& list) const;
  void require_one(const Columns& same) const;  // of those that share a name

  Names names_;
  Names folded_;
  std::vector<bool> ordinary_;
  std::unordered_map<std::string, Columns> by_name_;
  std::unordered_map<std::string, Columns> by_folded_;
  std::unordered_map<std::string, Columns> lists_;  // by their folded names
  std::map<Names, std::string> by_pieces_;          // the names with commas
  std::string advice_;
};

}  // namespace leaklab::tables
