// Reads the plugin and the settings in one table of a spec, and the `tune` table of a mechanism.
#pragma once

#include "spec/entries.hpp"

namespace leaklab::host {

std::string text_of(const Node& node, const std::string& owner);

// The plugin that the table's `use` names.
const Plugin& plugin_of(const Node& node, Kind kind, Catalog& catalog);

// Adds that plugin to every entry, once for each point of its sweep. Its parameters are shown after
// `prefix`, and `other_keys` are left to the caller.
void add_step(std::vector<Entry>& entries, const Node& node, Kind kind, const std::string& prefix,
              const std::vector<std::string>& other_keys, const Reading& reading);

// Finds the steps that have the parameter to `tune` ("scale" in any step, "2.scale" in the second),
// and gives them a value to start from where they need one.
Tuning aim_tuning(const Node& tune, std::vector<Node>& steps, Catalog& catalog);

// Makes one entry for each budget.
void sweep_budgets(std::vector<Entry>& entries, const Node& tune, Tuning tuning,
                   const Reading& reading);

// Replaces each point by one for each of `count` choices, made by `change(point, choice)`.
template <class Point, class Change>
void multiply(std::vector<Point>& points, std::size_t count, const Change& change) {
  std::vector<Point> product;
  product.reserve(points.size() * count);
  for (const Point& point : points) {
    for (std::size_t i = 0; i < count; ++i) change(product.emplace_back(point), i);
  }
  points = std::move(product);
}

}  // namespace leaklab::host
