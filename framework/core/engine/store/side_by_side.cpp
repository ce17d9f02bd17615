#include "store/side_by_side.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <sstream>

#include "store/shared_methods.hpp"
#include "store/store.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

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

std::set<std::pair<std::string, Fields>> setups_of(const Results& part, Owner owner) {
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

// Two parts that share a source, mechanism or method, which read different files under one name.
// Together they would give means over two tables, or a frontier with the leakage of one and the
// utility of another.
struct OtherData {
  std::size_t first;
  std::size_t second;
  std::string file;
};

std::optional<OtherData> other_data(std::span<const Results> parts, Owner owner) {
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

// The first file's facts, and of the others' specs and notices those that differ, as "spec.2".
void join_provenance(Fields& facts, const Fields& more, std::size_t number) {
  if (facts.empty()) facts = more;
  for (const auto& [key, value] : more) {
    if (key == "written" || field(facts, key) == value) continue;
    std::string free = key;
    while (std::ranges::count(facts, free, &Fields::value_type::first) > 0 &&
           field(facts, free) != value) {
      free += "." + std::to_string(number);
    }
    if (field(facts, free) != value) facts.emplace_back(free, value);
  }
}

// Machines may each have a build of their own, so cells from several are pooled, with this warning.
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
  return {"the cells come from different builds of " +
          joined({differing.begin(), differing.end()})};
}

// Shards take groups of cells in turn, so dealing them back restores the order of the grid.
std::vector<CellResult*> dealt_back(std::vector<Results>& parts) {
  std::vector<std::pair<std::size_t, CellResult*>> turns;
  for (Results& part : parts) {
    std::size_t turn = 0;
    for (CellResult& cell : part.cells) {
      const Setup& first = *part.cells.front().method;
      if (cell.method->label == first.label && cell.method->parameters == first.parameters) ++turn;
      turns.emplace_back(turn, &cell);
    }
  }
  std::ranges::stable_sort(turns, {}, &std::pair<std::size_t, CellResult*>::first);
  std::vector<CellResult*> cells;
  cells.reserve(turns.size());
  for (const auto& [turn, cell] : turns) cells.push_back(cell);
  return cells;
}

// Shards share no cell, so no two results show that they came from different experiments.
void require_one_experiment(const std::vector<Results>& parts,
                            const std::vector<std::string>& names) {
  const std::string remedy = "; nothing was merged. `compare` takes such files side by side";
  for (const auto& [name, owner] : owners) {
    const auto other = other_data(parts, owner);
    if (!other) continue;
    throw BadInput(names[other->first] + " and " + names[other->second] +
                   " were run on different " + "contents of " + other->file + remedy);
  }
  std::map<std::string, std::string> units;
  for (std::size_t i = 0; i < parts.size(); ++i)
    units.try_emplace(information_unit(parts[i]), names[i]);
  if (units.contains("bits") && units.contains("nats")) {
    throw BadInput(units["bits"] + " is in bits and " + units["nats"] + " in nats" + remedy);
  }
}

}  // namespace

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

Results load_side_by_side(const std::vector<std::string>& files, const Warn& warn) {
  std::vector<Results> parts;
  parts.reserve(files.size());
  for (const std::string& file : files) parts.push_back(load_results(file, warn));
  const std::size_t absent = absent_cells(parts);
  const bool several = parts.size() > 1;
  const bool data_differ = several && other_data(parts, &CellResult::source).has_value();
  const bool differ = data_differ || (several && cells_differ(parts));
  const std::vector<Origins> origins =
      differ ? origins_of_methods(parts, files, !data_differ) : std::vector<Origins>();
  Results all;
  // A budget that goes back to a file's spec must be in that file's unit.
  Fields other_units;
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const std::string own = information_unit(parts[i]);
    if (!own.empty() && own != information_unit(parts.front()))
      other_units.emplace_back("unit of " + files[i], own);
  }
  all.caveats = to_one_unit(parts, files);
  std::set<std::string> seen;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    join_provenance(all.provenance, parts[i].provenance, i + 1);
    for (const std::string& caveat : parts[i].caveats) all.caveats.push_back(caveat);
    for (CellResult& cell : parts[i].cells) {
      const std::string origin = differ ? origins[i].at(cell.method->label) : "";
      if (!origin.empty()) add_to_label(cell.method, origin);
      if (data_differ) add_to_label(cell.source, files[i]);
      if (seen.insert(cell.id + origin).second) all.cells.push_back(std::move(cell));
    }
  }
  std::ranges::move(other_units, std::back_inserter(all.provenance));
  if (!differ)
    std::ranges::move(build_caveats(pointers_to(all.cells)), std::back_inserter(all.caveats));
  std::ranges::move(absence_caveats(absent, all.cells.size()), std::back_inserter(all.caveats));
  return all;
}

std::size_t merge_files(const std::vector<std::string>& files, const std::filesystem::path& out,
                        Monitor& monitor) {
  Store store(out, monitor.warner());
  std::vector<std::string> names = files;
  if (std::filesystem::exists(out)) names.insert(names.begin(), out);
  std::vector<Results> parts;
  Fields provenance;
  std::unordered_map<std::string, std::pair<const CellResult*, const std::string*>> chosen;
  parts.reserve(names.size());
  monitor.begin("files read", names.size());
  for (const std::string& name : names) {
    // The store has warned of its own journal.
    const Results& part =
        parts.emplace_back(load_results(name, name == out ? unheard : monitor.warner()));
    monitor.advance();
    monitor.stop_if_cancelled();
    join_provenance(provenance, part.provenance, parts.size());
    for (const CellResult& cell : part.cells) {
      auto& [best, origin] = chosen[cell.id];
      if (best != nullptr && !best->failed() && !cell.failed() && !agree(*best, cell)) {
        throw BadInput("cell " + cell.id + " (" + cell.source->label + ", " +
                       cell.mechanism->label + ", " + cell.method->label + ") conflicts between " +
                       *origin + " and " + name +
                       ": its inputs, plugins or values differ; nothing was merged");
      }
      if (best == nullptr || best->failed()) std::tie(best, origin) = std::pair(&cell, &name);
    }
  }
  require_one_experiment(parts, names);
  std::vector<CellResult*> cells = dealt_back(parts);
  std::erase_if(cells, [&](const CellResult* cell) { return chosen[cell->id].first != cell; });
  std::ranges::for_each(build_caveats({cells.begin(), cells.end()}), monitor.warner());
  std::erase_if(provenance, [](const auto& fact) { return fact.first.starts_with("cells"); });
  provenance.emplace_back("cells", std::to_string(cells.size() + absent_cells(parts)));
  std::vector<std::string> order;
  order.reserve(cells.size());
  for (const CellResult* cell : cells) order.push_back(cell->id);
  store.begin(provenance, order,
              [&](std::size_t i, const CellResult& stored) { return agree(stored, *cells[i]); });
  for (CellResult* cell : cells) store.add(std::move(*cell));
  store.save();
  return cells.size();
}

}  // namespace leaklab::host
