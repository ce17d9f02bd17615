// Brings a table that another program saved into the original's names, types and spellings.
#pragma once

#include <leaklab/context.hpp>

#include "tables/format.hpp"

namespace leaklab::host {

// For each name, the place of its namesake among `others`: spelled alike, or else alike but for
// letter case, spaces and punctuation.
std::vector<std::optional<std::size_t>> namesakes(const std::vector<std::string>& names,
                                                  const std::vector<std::string>& others);

// Adds `column` to `table` under the name and type of `model`. Ranges become their middles. Warns
// of what it changed and of what it could not match; `label` names the table. Throws BadInput for a
// text that stands where the model has numbers.
void add_respelled(Frame& table, const ColumnView& column, const ColumnView& model,
                   const std::string& label, const tables::Format& format, const Context& context);

}  // namespace leaklab::host
