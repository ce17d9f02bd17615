// The patterns in the "columns" of a mechanism's step. An item that is no pattern stays as it is,
// since it may name the output of an earlier step.
#pragma once

#include <string>
#include <vector>

namespace leaklab::host {

bool has_patterns(const std::vector<std::string>& listed, const std::vector<std::string>& names);

// With each pattern replaced by what it matches among the `names`. Throws BadInput.
std::vector<std::string> expanded(const std::vector<std::string>& listed,
                                  const std::vector<std::string>& names);

// The same among the data's `names`; but a list that they cannot settle stays as it is, for the
// chain to expand among the columns that reach the step.
std::vector<std::string> step_columns(const std::vector<std::string>& listed,
                                      const std::vector<std::string>& names);

}  // namespace leaklab::host
