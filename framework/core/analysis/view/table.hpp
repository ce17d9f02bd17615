// A table for people to read.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace leaklab::host {

struct Table {
  std::string title{};
  std::vector<std::string> header{};
  std::size_t key_columns = 1;  // the first ones name a row; the rest hold numbers
  std::vector<std::vector<std::string>> rows{};
  std::vector<std::string> notes{};
  std::vector<std::pair<std::string, std::string>> constants{};  // the columns now in the title

  // Adds a note, unless the table has it.
  void note(std::string text);

  // The title without the constants.
  std::string name() const;

  // Drops empty columns, and moves those of the first `movable` that hold one value to the title.
  void compact(std::size_t movable);
};

void print_tables(const std::vector<Table>& tables, std::ostream& out);

}  // namespace leaklab::host
