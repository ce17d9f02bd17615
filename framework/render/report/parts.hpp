// The parts of the JSON that page/results.js reads.
#pragma once

#include <unordered_map>

#include "formats/json.hpp"
#include "results/summary.hpp"

namespace leaklab::host {

// What many summaries share is written once, and referred to by its place.
struct Shared {
  // `make` is called only for a new key.
  template <class Make>
  std::size_t place_of(const std::string& key, const Make& make) {
    const auto [place, added] = places.try_emplace(key, items.size());
    if (added) items.push_back(make());
    return place->second;
  }

  std::size_t word(const std::string& text) {
    return place_of(text, [&] { return text; });
  }

  std::size_t setup(const char* kind, const std::string& name, const Setup& setup) {
    return place_of(kind + name, [&] { return Json{kind, name, setup.label, setup.parameters}; });
  }

  std::unordered_map<std::string, std::size_t> places;
  Json items = Json::array();
};

// Seven digits are more than a plot shows, and keep the page small.
Json plotted_number(double value);

// The first item of a summary or a curve.
Json place_json(const Summary& one, Shared& setups);

struct CurvesJson {
  Json items = Json::array();
  std::size_t left_out = 0;
};

// A curve by epoch is the mean over the repeats, with their range. Any other is of the first.
CurvesJson curves_json(const std::vector<Summary>& summaries, Shared& setups);

// The choices that `compare` makes, so that the page has no rule of its own.
Json frontiers_json(const Comparison& comparison, Shared& setups, Shared& words);
Json ranking_json(const Comparison& comparison);

Json tables_json(const Comparison& comparison);

// Cells that failed, were skipped or warned, by method, message and file; failures first.
Json troubles_json(const std::vector<Summary>& summaries);

// "" for a cell that cannot be released.
std::string release_command(const CellResult& cell);

// The factor from the unit that is shown to that of the cell's own spec, which `release` reads.
double to_own_unit(const CellResult& cell, const Results& results);

}  // namespace leaklab::host
