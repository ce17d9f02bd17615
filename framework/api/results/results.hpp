// What the store, the views and the renderers all need to know of results.
#pragma once

#include "evidence/evidence.hpp"
#include "text/text.hpp"

namespace leaklab::host {

// The value under `key`, or "".
const std::string& field(const Fields& fields, std::string_view key);

inline const std::vector<std::string> status_names{"ok", "skipped", "failed"};
inline const std::vector<std::string> interval_names{"", "sampling", "bound"};
inline const std::string& status_name(Status status) {
  return status_names.at(static_cast<int>(status));
}
inline const std::string& interval_name(Interval kind) {
  return interval_names.at(static_cast<int>(kind));
}

// Completes the evidence of a row that has a number. Utility is about no secret.
void add_evidence(Row& row, Subject subject, double confidence);

// Which of a cell's three setups.
using Owner = std::shared_ptr<const Setup> CellResult::*;
inline constexpr std::array owners{std::pair{"source", &CellResult::source},
                                   std::pair{"mechanism", &CellResult::mechanism},
                                   std::pair{"method", &CellResult::method}};

// A parameter's column in the tidy table, such as "mechanism.scale".
struct ParameterColumn {
  std::string name;
  std::string key;
  Owner owner;
  bool numeric = true;

  const std::string& of(const CellResult& cell) const {
    return field((cell.*owner)->parameters, key);
  }
};

using CellList = std::vector<const CellResult*>;

template <class Item>
std::vector<const Item*> pointers_to(const std::vector<Item>& items) {
  std::vector<const Item*> pointers;
  pointers.reserve(items.size());
  for (const Item& item : items) pointers.push_back(&item);
  return pointers;
}

std::vector<ParameterColumn> parameter_columns(const CellList& cells);

}  // namespace leaklab::host
