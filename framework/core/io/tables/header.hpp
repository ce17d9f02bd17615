// The names of a table's columns, and the search for those that a user asks for.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "tables/patterns.hpp"

namespace leaklab::tables {

// A header cell as a name: tidy, and on one line.
std::string name_of(std::string_view cell);

struct Header {
  std::string where;  // "file:line", to start a message
  std::vector<std::string> names;
  std::vector<std::size_t> ordinary;     // all but an index column and unnamed empty ones
  std::vector<std::size_t> categorical;  // those that the table itself says are
  // A list column is several, in a row. Its own name asks for them all: the first, and how many.
  std::map<std::string, std::pair<std::size_t, std::size_t>> lists;
  std::string advice;  // ends the message about a missing column

  // Adds an ordinary column. One with no name is named by its position, from 1.
  void add(const std::string& name);

  using Choice = ColumnChoice;

  // Both as those of ColumnFinder. They throw BadInput.
  std::vector<Choice> choose(const std::vector<std::vector<std::string>>& roles) const;
  std::map<std::size_t, std::string> assign(const std::map<std::string, std::string>& values) const;

  // Among the ordinary columns. Throws BadInput.
  void require_distinct_names() const;
};

}  // namespace leaklab::tables
