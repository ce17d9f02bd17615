#include "store/merge.hpp"

#include <leaklab/error.hpp>

#include <algorithm>
#include <cmath>
#include <map>

#include "store/store.hpp"

namespace leaklab::host {
namespace {

bool same(double left, double right) {
  return left == right || (std::isnan(left) && std::isnan(right));
}

// The first file's facts, and of the others' specs and notices those that differ, as "spec.2".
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

}  // namespace

bool agree(const CellResult& left, const CellResult& right) {
  const auto same_row = [](const Row& one, const Row& other) {
    return one.name == other.name && one.status == other.status && one.unit == other.unit &&
           same(one.value, other.value) && same(one.low, other.low) && same(one.high, other.high);
  };
  return left.inputs == right.inputs && left.plugins == right.plugins &&
         std::ranges::equal(left.rows, right.rows, same_row);
}

Results load_side_by_side(const std::vector<std::string>& files) {
  if (files.size() == 1) return load_results(files.front());
  std::vector<Results> parts;
  parts.reserve(files.size());
  for (const std::string& file : files) parts.push_back(load_results(file));
  std::unordered_map<std::string, const CellResult*> first;
  // One label must mean one table and one unit, or repeats from different data would be averaged.
  std::map<std::pair<std::string, Fields>, std::string> inputs;
  bool differ = false;
  for (const Results& part : parts) {
    for (const CellResult& cell : part.cells) {
      differ = differ || !agree(*first.try_emplace(cell.id, &cell).first->second, cell);
      const std::string name =
          cell.source->label + '\0' + cell.mechanism->label + '\0' + cell.method->label;
      differ = differ ||
               inputs.try_emplace({name, cell.source->parameters}, cell.inputs).first->second !=
                   cell.inputs;
    }
  }
  Results all;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    join_provenance(all.provenance, parts[i].provenance, i + 1);
    for (CellResult& cell : parts[i].cells) {
      if (differ) {
        cell.method = std::make_shared<const Setup>(
            Setup{cell.method->label + " (" + files[i] + ")", cell.method->parameters});
      } else if (first[cell.id] != &cell) {
        continue;
      }
      all.cells.push_back(std::move(cell));
    }
  }
  return all;
}

std::size_t merge_files(const std::vector<std::string>& files, const std::filesystem::path& out) {
  Store store(out);
  std::vector<std::string> names = files;
  if (std::filesystem::exists(out)) names.insert(names.begin(), out);
  std::vector<Results> parts;
  Fields provenance;
  std::unordered_map<std::string, std::pair<const CellResult*, const std::string*>> chosen;
  parts.reserve(names.size());
  for (const std::string& name : names) {
    const Results& part = parts.emplace_back(load_results(name));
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
  std::vector<CellResult*> cells = dealt_back(parts);
  std::erase_if(cells, [&](const CellResult* cell) { return chosen[cell->id].first != cell; });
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
