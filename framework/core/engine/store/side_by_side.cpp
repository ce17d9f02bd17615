#include "store/side_by_side.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <sstream>

#include "store/store.hpp"
#include "store/units.hpp"

namespace leaklab::host {
namespace {

bool same(double left, double right) {
  return left == right || (std::isnan(left) && std::isnan(right));
}

// One label must mean one table, or repeats from different data would be averaged. The hash of a
// cell's inputs covers its unit, so it tells nothing between units.
bool cells_differ(const std::vector<Results>& parts) {
  std::unordered_map<std::string, const CellResult*> first;
  std::map<std::pair<std::string, Fields>, std::string> inputs;
  for (const Results& part : parts) {
    const std::string unit = information_unit(part);
    for (const CellResult& cell : part.cells) {
      const std::string name = cell.source->label + '\0' + cell.mechanism->label + '\0' +
                               cell.method->label + '\0' + unit;
      if (!agree(*first.try_emplace(cell.id, &cell).first->second, cell) ||
          inputs.try_emplace({name, cell.source->parameters}, cell.inputs).first->second !=
              cell.inputs) {
        return true;
      }
    }
  }
  return false;
}

using Hashes = std::map<std::filesystem::path, std::set<std::string>>;

// By the names of the files, whose folders differ between machines.
Hashes input_hashes(const Results& part) {
  Hashes hashes;
  for (const auto& [key, text] : part.provenance) {
    if (!key.starts_with("inputs")) continue;
    std::istringstream lines(text);
    for (std::string hash, path; lines >> hash && std::getline(lines >> std::ws, path);) {
      hashes[std::filesystem::path(path).filename()].insert(hash);
    }
  }
  return hashes;
}

std::set<std::pair<std::string, Fields>> setups_of(const Results& part, SetupOfCell owner) {
  std::set<const Setup*> seen;
  std::set<std::pair<std::string, Fields>> setups;
  for (const CellResult& cell : part.cells) {
    const Setup& setup = *(cell.*owner);
    if (!cell.failed() && seen.insert(&setup).second) setups.emplace(setup.label, setup.parameters);
  }
  return setups;
}

bool names_file(const Fields& parameters, const std::string& name) {
  return std::ranges::any_of(parameters, [&](const auto& parameter) {
    return parameter.second.find(name) != std::string::npos;
  });
}

void add_to_label(std::shared_ptr<const Setup>& setup, const std::string& file) {
  setup = std::make_shared<const Setup>(Setup{setup->label + " (" + file + ")", setup->parameters});
}

std::vector<std::string> to_one_unit(std::vector<Results>& parts,
                                     const std::vector<std::string>& files) {
  std::vector<std::string> caveats;
  std::string unit;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::string own = information_unit(parts[i]);
    if (unit.empty()) unit = own;
    if (!convert_unit(parts[i], unit)) continue;
    caveats.push_back(files[i] + " is in " + (own == unit ? "two units" : own) +
                      ", and is shown here in " + unit);
  }
  return caveats;
}

}  // namespace

bool agree(const CellResult& left, const CellResult& right) {
  const auto same_row = [](const Row& one, const Row& other) {
    return one.name == other.name && one.status == other.status && one.unit == other.unit &&
           same(one.value, other.value) && same(one.low, other.low) && same(one.high, other.high);
  };
  return left.inputs == right.inputs && left.plugins == right.plugins &&
         std::ranges::equal(left.rows, right.rows, same_row);
}

std::optional<OtherData> other_data(std::span<const Results> parts, SetupOfCell owner) {
  std::vector<Hashes> hashes;
  std::map<std::pair<std::string, Fields>, std::size_t> first_with;
  for (std::size_t later = 0; later < parts.size(); ++later) {
    hashes.push_back(input_hashes(parts[later]));
    for (const auto& setup : setups_of(parts[later], owner)) {
      const std::size_t first = first_with.try_emplace(setup, later).first->second;
      for (const auto& [name, own] : hashes[later]) {
        if (!names_file(setup.second, name)) continue;
        const std::set<std::string>& others = hashes[first].try_emplace(name).first->second;
        if (!std::ranges::includes(own, others) && !std::ranges::includes(others, own)) {
          return OtherData{first, later, name};
        }
      }
    }
  }
  return std::nullopt;
}

void join_provenance(Fields& joined, const Fields& more, std::size_t number) {
  if (joined.empty()) joined = more;
  for (const auto& [key, value] : more) {
    if (key == "written" || field(joined, key) == value) continue;
    std::string free = key;
    while (std::ranges::count(joined, free, &Fields::value_type::first) > 0 &&
           field(joined, free) != value) {
      free += "." + std::to_string(number);
    }
    if (field(joined, free) != value) joined.emplace_back(free, value);
  }
}

std::size_t absent_cells(std::span<const Results> parts) {
  struct Experiment {
    double planned = 0;
    std::set<std::string_view> present;
  };
  std::map<std::pair<std::string, std::string>, Experiment> experiments;
  for (const Results& part : parts) {
    const Fields& facts = part.provenance;
    Experiment& own = experiments[{field(facts, "spec"), field(facts, "overrides")}];
    own.planned = std::fmax(own.planned, as_number(field(facts, "cells")).value_or(0));
    for (const CellResult& cell : part.cells) own.present.insert(cell.id);
  }
  constexpr double most_countable = 1e15;
  double absent = 0;
  for (const auto& [key, own] : experiments) {
    absent += std::max(own.planned - static_cast<double>(own.present.size()), 0.0);
  }
  return static_cast<std::size_t>(std::min(absent, most_countable));
}

std::vector<std::string> absence_caveats(std::size_t absent, std::size_t present) {
  if (absent == 0) return {};
  return {"incomplete: " + std::to_string(absent) + " of " + std::to_string(absent + present) +
          " cells are missing, as in a shard or a run that was stopped"};
}

std::vector<std::string> build_caveats(const CellList& cells) {
  std::set<std::string_view> seen;
  std::unordered_map<std::string, std::string> hashes;
  std::set<std::string> differing;
  for (const CellResult* cell : cells) {
    if (cell->failed() || !seen.insert(cell->plugins).second) continue;
    std::istringstream parts(cell->plugins);
    for (std::string part; parts >> part;) {
      const std::string name = part.substr(0, part.rfind('='));
      if (hashes.try_emplace(name, part).first->second != part) differing.insert(name);
    }
  }
  if (differing.empty()) return {};
  return {fmt::format("the cells come from different builds of {}", fmt::join(differing, ", "))};
}

Results load_side_by_side(const std::vector<std::string>& files, const Warn& warn) {
  std::vector<Results> parts;
  parts.reserve(files.size());
  for (const std::string& file : files) parts.push_back(load_results(file, warn));
  const std::size_t absent = absent_cells(parts);
  const bool several = parts.size() > 1;
  const bool data_differ = several && other_data(parts, &CellResult::source).has_value();
  const bool differ = data_differ || (several && cells_differ(parts));
  Results all;
  all.caveats = to_one_unit(parts, files);
  std::set<std::string> seen;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    join_provenance(all.provenance, parts[i].provenance, i + 1);
    for (const std::string& caveat : parts[i].caveats) all.caveats.push_back(caveat);
    for (CellResult& cell : parts[i].cells) {
      if (differ) add_to_label(cell.method, files[i]);
      if (data_differ) add_to_label(cell.source, files[i]);
      if (differ || seen.insert(cell.id).second) all.cells.push_back(std::move(cell));
    }
  }
  if (!differ)
    std::ranges::move(build_caveats(pointers_to(all.cells)), std::back_inserter(all.caveats));
  std::ranges::move(absence_caveats(absent, all.cells.size()), std::back_inserter(all.caveats));
  return all;
}

}  // namespace leaklab::host
