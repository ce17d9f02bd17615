// Expands a list or a range into the values that it sweeps.
#pragma once

#include <leaklab/parameters.hpp>

#include "spec/document.hpp"

namespace leaklab::host {

// One or more checked values, each once.
std::vector<Value> sweep(const Node& node, const Parameter& parameter, const std::string& owner);

// The least and the greatest of those, or the first and the last if they are not numbers.
std::vector<Value> sweep_ends(const Node& node, const Parameter& parameter,
                              const std::string& owner);

// How many those are, without making the values of a range, and the first of them.
std::pair<std::size_t, Value> count_sweep(const Node& node, const Parameter& parameter,
                                          const std::string& owner);

// One checked value, for a key that does not sweep.
Value single(const Node& node, const Parameter& parameter, const std::string& owner);

// A parameter of the spec itself, to check a key against.
Parameter key_of_type(const std::string& name, Value::Type type, int depth = 0);

}  // namespace leaklab::host
