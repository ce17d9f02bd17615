// The columns that hold evidence and the outcome of tuning, alike in the file and in `export`.
#pragma once

#include <functional>
#include <variant>

#include "results/results.hpp"

namespace leaklab::host {

template <class Item>
struct Access {
  std::function<Item(const CellResult&, const Row&)> get;
  std::function<void(CellResult&, Row&, Item)> set;  // throws for a word that it does not know
};

struct EvidenceColumn {
  std::string name;
  std::variant<Access<std::string_view>, Access<double>> access;
};

// Those of every row, and then, if asked for, those of a tuned mechanism.
std::vector<EvidenceColumn> evidence_columns(bool with_tuning);

inline constexpr auto first_tuning_column = "tuning.verdict";

bool any_tuned(const CellList& cells);

}  // namespace leaklab::host
