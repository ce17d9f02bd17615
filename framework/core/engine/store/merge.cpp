#include "store/merge.hpp"

#include <leaklab/error.hpp>

#include <algorithm>
#include <map>

#include "store/store.hpp"
#include "store/units.hpp"

namespace leaklab::host {
namespace {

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
  for (const SetupOfCell owner :
       {&CellResult::source, &CellResult::mechanism, &CellResult::method}) {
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
