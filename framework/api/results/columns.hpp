// The tidy table, alike in the file and in `export`: one row for each number.
#pragma once

#include <leaklab/data.hpp>

#include <functional>
#include <variant>

#include "results/results.hpp"

namespace leaklab::host {

template <class Item>
using Get = std::function<Item(const CellResult&, const Row&)>;

struct TidyColumn {
  std::string name;
  std::variant<Get<std::string_view>, Get<double>, Get<std::int64_t>> get;
  bool optional = false;  // an empty text stands for no value
};

// The fixed columns, one for each parameter, and those of evidence.
std::vector<TidyColumn> tidy_columns(const CellList& cells);

// Those columns with their types. What is unknown or has no value is missing.
std::vector<Data::Column> tidy_table(const Results& results);

template <class Item>
struct Access {
  Get<Item> get;
  std::function<void(CellResult&, Row&, Item)> set;  // throws for a word that it does not know
};

struct EvidenceColumn {
  std::string name;
  std::variant<Access<std::string_view>, Access<double>> access;
};

// Those of every row, and then, if asked for, those of a tuned mechanism.
std::vector<EvidenceColumn> evidence_columns(bool with_tuning);

inline constexpr auto first_tuning_column = "tuning.verdict";

}  // namespace leaklab::host
