// Choosing results by the columns that `export` gives them.
#pragma once

#include "results/summary.hpp"

namespace leaklab::host {

// Keeps the rows that meet every condition: COLUMN=VALUE[,VALUE...], or the same with != < <= > >=.
// Throws BadInput if one is malformed or names no column.
void keep_where(std::vector<CellResult>& cells, const std::vector<std::string>& conditions);

// A column to group summaries by: source, samples, mechanism, method (or estimator), or a
// parameter.
class GroupColumn {
 public:
  GroupColumn(const std::string& name, const CellList& cells);  // throws BadInput

  const std::string& name() const { return name_; }
  std::string of(const Summary& summary) const;

 private:
  std::string name_;
  std::optional<ParameterColumn> parameter_;
};

}  // namespace leaklab::host
