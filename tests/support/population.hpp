// Tables for tests of methods that look at a whole cell.
#pragma once

#include <fstream>
#include <leaklab/abilities.hpp>
#include <sstream>

#include "support/workspace.hpp"

namespace leaklab::test {

// A source that says only that its cell's rows are the whole population.
inline Source whole_population(std::size_t rows) {
  struct Population {
    std::size_t rows;
    std::size_t population() const { return rows; }
  };
  return make_object<Source>(std::make_unique<Population>(Population{rows}));
}

// Columns of the census table, which must be there. Those of digits alone are integers.
inline Frame census_columns(const std::vector<std::string>& names) {
  static const std::vector<Row> rows = [] {
    std::ostringstream text;
    text << std::ifstream(census_file().value_or("")).rdbuf();
    return parse_csv(text.str());
  }();
  Frame frame;
  for (const std::string& name : names) {
    const bool numeric = rows.at(0).at(name).find_first_not_of("0123456789") == std::string::npos;
    std::vector<double> values;
    std::vector<std::string> levels;
    for (const Row& row : rows) {
      const std::string& cell = row.at(name);
      const auto code = std::ranges::find(levels, cell) - levels.begin();
      if (!numeric && code == std::ssize(levels)) levels.push_back(cell);
      values.push_back(numeric ? std::stod(cell) : static_cast<double>(code));
    }
    frame.add(name, values, numeric ? ColumnType::integer : ColumnType::categorical, levels);
  }
  return frame;
}

// All of its columns but sex and income.
inline Frame census_data() {
  return census_columns({"age", "workclass", "fnlwgt", "education", "education-num",
                         "marital-status", "occupation", "relationship", "race", "capital-gain",
                         "capital-loss", "hours-per-week", "native-country"});
}

}  // namespace leaklab::test
