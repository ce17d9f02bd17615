// Which estimators `auto` asks about which data, from the simplest to the most flexible.
#pragma once

#include "information/method.hpp"

namespace leaklab::information {

std::vector<std::string> candidate_names();

// The findings of those among `allowed` that suit the problem. `question` has the same columns.
std::vector<Finding> candidate_findings(const std::vector<std::string>& allowed,
                                        const Problem& problem, const Question& question,
                                        std::size_t most_learnt_rows, Context& context);

}  // namespace leaklab::information
