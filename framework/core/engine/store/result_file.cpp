#include <unistd.h>

#include <leaklab/error.hpp>

#include <algorithm>
#include <unordered_map>

#include "hdf5/hdf5.hpp"
#include "results/columns.hpp"
#include "store/store.hpp"
#include "system/files.hpp"

namespace leaklab::host {
namespace {

using hdf5::Node;
using Text = std::string_view;
using Count = std::int64_t;

const std::string format_name = "leaklab results";

void write_metrics(const Node& group, const CellList& cells) {
  for (const TidyColumn& column : tidy_columns(cells)) {
    const auto write = [&]<class Item>(const Get<Item>& get) {
      std::vector<Item> values;
      for (const CellResult* cell : cells) {
        for (const Row& row : cell->rows) values.push_back(get(*cell, row));
      }
      group.write(column.name, std::span<const Item>(values));
    };
    std::visit(write, column.get);
  }
}

// What resuming needs, and the parameters exactly as they were written.
void write_index(const Node& group, const CellList& cells) {
  const auto text = [&](const std::string& name, std::string CellResult::* member) {
    std::vector<Text> values;
    for (const CellResult* cell : cells) values.emplace_back(cell->*member);
    group.write(name, values);
  };
  text("inputs", &CellResult::inputs);
  text("plugins", &CellResult::plugins);
  std::vector<Count> numbers;
  for (const CellResult* cell : cells) numbers.push_back(static_cast<Count>(cell->rows.size()));
  group.write("rows", numbers);

  std::unordered_map<const Setup*, Count> known;
  std::vector<Count> setups;
  std::vector<Text> keys;
  std::vector<Text> values;
  for (const auto& [name, owner] : owners) {
    numbers.clear();
    for (const CellResult* cell : cells) {
      const Setup& setup = *(cell->*owner);
      const auto [entry, added] = known.try_emplace(&setup, static_cast<Count>(known.size()));
      numbers.push_back(entry->second);
      if (!added) continue;
      setups.insert(setups.end(), setup.parameters.size() + 1, entry->second);
      keys.emplace_back("label");
      values.emplace_back(setup.label);
      for (const auto& [key, value] : setup.parameters) {
        keys.emplace_back(key);
        values.emplace_back(value);
      }
    }
    group.write(name, numbers);
  }
  group.write("setup", setups);
  group.write("setup_key", keys);
  group.write("setup_value", values);
}

void write_curves(const Node& group, const CellList& cells) {
  for (const CellResult* cell : cells) {
    if (cell->curves.empty()) continue;
    const Node folder = group.add_group(cell->id);
    for (const Curve& curve : cell->curves) {
      std::vector<double> points;
      for (std::size_t i = 0; i < curve.x.size(); ++i) {
        points.insert(points.end(), {curve.x[i], curve.y[i]});
      }
      std::string link = curve.name.empty() || curve.name == "." ? "curve" : curve.name;
      std::ranges::replace(link, '/', '_');
      while (folder.has(link)) link += '_';
      const Node dataset = folder.write(link, points, 2);
      dataset.set_attribute("name", curve.name);
      dataset.set_attribute("x", curve.x_label);
      dataset.set_attribute("y", curve.y_label);
    }
  }
}

void write_cells(const Node& parent, const CellList& cells) {
  write_metrics(parent.add_group("metrics"), cells);
  write_curves(parent.add_group("curves"), cells);
  write_index(parent.add_group("cells"), cells);
}

void require(bool condition) {
  if (!condition) throw std::runtime_error("its tables do not agree");
}

std::vector<std::shared_ptr<Setup>> read_setups(const Node& index) {
  const auto numbers = index.integers("setup");
  auto keys = index.texts("setup_key");
  auto values = index.texts("setup_value");
  require(keys.size() == numbers.size() && values.size() == numbers.size());
  std::vector<std::shared_ptr<Setup>> setups;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (i == 0 || numbers[i] != numbers[i - 1]) {
      setups.push_back(std::make_shared<Setup>(Setup{std::move(values[i]), {}}));
    } else {
      setups.back()->parameters.emplace_back(std::move(keys[i]), std::move(values[i]));
    }
  }
  return setups;
}

std::vector<CellResult> read_index(const Node& index, std::size_t total_rows) {
  const auto sizes = index.integers("rows");
  std::vector<CellResult> cells(sizes.size());
  const auto fill = [&](auto values, auto set) {
    require(values.size() == cells.size());
    for (std::size_t i = 0; i < cells.size(); ++i) set(cells[i], std::move(values[i]));
  };
  fill(sizes, [&](CellResult& cell, std::size_t size) {
    require(size > 0 && size <= total_rows);
    total_rows -= size;
    cell.rows.resize(size);
  });
  require(total_rows == 0);
  fill(index.texts("inputs"), [](CellResult& cell, auto text) { cell.inputs = std::move(text); });
  fill(index.texts("plugins"), [](CellResult& cell, auto text) { cell.plugins = std::move(text); });
  const auto setups = read_setups(index);
  for (const auto& owner : owners) {
    fill(index.integers(owner.first),
         [&](CellResult& cell, std::size_t number) { cell.*owner.second = setups.at(number); });
  }
  return cells;
}

void read_metrics(const Node& group, std::size_t total_rows, std::int64_t version,
                  std::vector<CellResult>& cells) {
  const auto fill = [&](auto values, const auto& set) {
    require(values.size() == total_rows);
    auto value = values.begin();
    for (CellResult& cell : cells) {
      for (Row& row : cell.rows) set(cell, row, std::move(*value++));
    }
  };
  const auto member = [](auto which) {
    return [which](CellResult&, Row& row, auto value) { row.*which = std::move(value); };
  };
  const auto of_cell = [](auto which) {
    return [which](CellResult& cell, Row&, auto value) { cell.*which = std::move(value); };
  };
  const auto position = [](const std::vector<std::string>& names, const std::string& name) {
    require(std::ranges::count(names, name) == 1);
    return std::ranges::find(names, name) - names.begin();
  };
  fill(group.texts("cell"), of_cell(&CellResult::id));
  fill(group.integers("samples"), of_cell(&CellResult::samples));
  fill(group.integers("repeat"), of_cell(&CellResult::repeat));
  fill(group.texts("metric"), member(&Row::name));
  fill(group.texts("unit"), member(&Row::unit));
  fill(group.texts("message"), member(&Row::message));
  fill(group.reals("value"), member(&Row::value));
  fill(group.reals("low"), member(&Row::low));
  fill(group.reals("high"), member(&Row::high));
  fill(group.reals("truth"), member(&Row::truth));
  fill(group.reals("seconds"), member(&Row::seconds));
  fill(group.texts("interval"), [&](CellResult&, Row& row, const std::string& name) {
    row.interval = static_cast<Interval>(position(interval_names, name));
  });
  fill(group.texts("status"), [&](CellResult&, Row& row, const std::string& name) {
    row.status = static_cast<Status>(position(status_names, name));
  });
  if (version == 1) {
    std::ranges::for_each(cells, &add_version_one_evidence);
    return;
  }
  for (const EvidenceColumn& column : evidence_columns(group.has(first_tuning_column))) {
    if (const auto* real = std::get_if<Access<double>>(&column.access)) {
      fill(group.reals(column.name), real->set);
    } else {
      fill(group.texts(column.name), std::get<Access<Text>>(column.access).set);
    }
  }
}

void read_curves(const Node& group, CellResult& cell) {
  const Node folder = group.open(cell.id);
  for (const std::string& link : folder.children()) {
    const Node dataset = folder.open(link);
    Curve curve{dataset.text_attribute("name"), dataset.text_attribute("x"),
                dataset.text_attribute("y")};
    const auto points = folder.reals(link);
    for (std::size_t i = 0; i + 1 < points.size(); i += 2) {
      curve.x.push_back(points[i]);
      curve.y.push_back(points[i + 1]);
    }
    cell.curves.push_back(std::move(curve));
  }
}

std::vector<CellResult> read_cells(const Node& parent, std::int64_t version) {
  const Node metrics = parent.open("metrics");
  const std::size_t total_rows = metrics.reals("value").size();
  std::vector<CellResult> cells = read_index(parent.open("cells"), total_rows);
  read_metrics(metrics, total_rows, version, cells);
  const Node curves = parent.open("curves");
  std::vector<std::string> with_curves = curves.children();
  std::ranges::sort(with_curves);
  for (CellResult& cell : cells) {
    if (std::ranges::binary_search(with_curves, cell.id)) read_curves(curves, cell);
  }
  return cells;
}

}  // namespace

void write_result_file(const std::filesystem::path& file, const Fields& provenance,
                       const CellList& cells, const CellList& retired) {
  const hdf5::Turn turn;
  const Node root = Node::create_in_memory(turn);
  root.set_attribute("format", format_name);
  root.set_attribute("format_version", result_format_version);
  {
    const Node facts = root.add_group("provenance");
    for (const auto& [key, value] : provenance) facts.write_text(key, value);
  }
  write_cells(root, cells);
  if (!retired.empty()) write_cells(root.add_group("retired"), retired);
  replace_file(file, root.file_image());
}

Results read_result_file(const std::filesystem::path& file) {
  if (access(file.c_str(), R_OK) != 0) throw BadInput(cannot("read", file));
  Results results;
  std::int64_t version = 0;
  try {
    const hdf5::Turn turn;
    const Node root = Node::open_file(file, turn);
    if (!root.has_attribute("format") || root.text_attribute("format") != format_name) {
      throw std::runtime_error("another program wrote it");
    }
    version = root.integer_attribute("format_version");
    if (version <= result_format_version) {
      const Node facts = root.open("provenance");
      for (const std::string& key : facts.children()) {
        results.provenance.emplace_back(key, facts.texts(key).at(0));
      }
      results.cells = read_cells(root, version);
      if (root.has("retired")) results.retired = read_cells(root.open("retired"), version);
      return results;
    }
  } catch (const std::exception& error) {
    throw BadInput(file.string() + " is no whole leaklab result file (" + error.what() +
                   "); it is left as it is");
  }
  throw BadInput(file.string() + " has format version " + std::to_string(version) +
                 ", which needs a newer leaklab");
}

}  // namespace leaklab::host
