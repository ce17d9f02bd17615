// All that a recoding mechanism learns, and its saved form.
#pragma once

#include <string>
#include <string_view>

#include "recoding/partition.hpp"

namespace leaklab::recoding {

struct Choice {
  std::size_t output;
  double probability;
};

// For each box, the outputs that it may be released as.
using Channel = std::vector<std::vector<Choice>>;

struct State {
  Frame shape;  // the columns of X, without rows or categories
  Tree tree;
  Channel channel;
  Frame outputs;  // one row for each, all different
};

std::string to_text(const State& state);

// Throws BadInput unless the text is a whole, consistent state.
State from_text(std::string_view text);

}  // namespace leaklab::recoding
