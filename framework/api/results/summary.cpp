#include "results/summary.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>
#include <unordered_map>

#include "evidence/words.hpp"

namespace leaklab::host {
namespace {

// What tuning found differs between repeats, and does not make another mechanism.
bool is_outcome(const Setup& setup, const std::string& key) {
  const std::string& tuned = field(setup.parameters, "tuned");
  return !tuned.empty() && (key == tuned || key == "budget");
}

std::string rounded(const std::string& value) {
  const auto number = as_number(value);
  return number && value.size() > 7 && std::trunc(*number) != *number
             ? fmt::format("{:.4g}", *number)
             : value;
}

using SetupNames = std::unordered_map<const Setup*, std::string>;

// Of the setups that share a label.
void name_points(const std::vector<const Setup*>& setups, SetupNames& names) {
  struct Seen {
    std::set<std::string_view> exact;
    std::set<std::string> short_forms;
    std::size_t setups = 0;
  };
  std::map<std::string_view, Seen> by_key;
  for (const Setup* setup : setups) {
    for (const auto& [key, value] : setup->parameters) {
      Seen& seen = by_key[key];
      ++seen.setups;
      if (seen.exact.insert(value).second) seen.short_forms.insert(rounded(value));
    }
  }
  for (const Setup* setup : setups) {
    std::string& name = names[setup] = setup->label;
    for (const auto& [key, value] : setup->parameters) {
      const Seen& seen = by_key[key];
      const bool varies = seen.exact.size() > 1 || seen.setups < setups.size();
      const bool budget = key == "max_leakage" || key == "max_distortion";
      if (!(varies || budget) || is_outcome(*setup, key)) continue;
      name +=
          " " + key + "=" + (seen.short_forms.size() == seen.exact.size() ? rounded(value) : value);
    }
  }
}

SetupNames name_setups(const CellList& cells, Owner owner) {
  SetupNames names;
  std::map<std::string, std::vector<const Setup*>> by_label;
  for (const CellResult* cell : cells) {
    const Setup* setup = (cell->*owner).get();
    if (names.try_emplace(setup).second) by_label[setup->label].push_back(setup);
  }
  for (const auto& [label, setups] : by_label) name_points(setups, names);
  return names;
}

void compute(Summary& summary) {
  std::vector<const Row*> rows;
  for (const auto& [cell, row] : summary.repeats) {
    if (row->status == Status::ok) rows.push_back(row);
  }
  summary.ok = rows.size();
  summary.truth = summary.repeats.front().second->truth;
  if (rows.empty()) return;
  const auto count = static_cast<double>(rows.size());
  const auto average = [&](auto of) {
    double sum = 0;
    for (const Row* row : rows) sum += of(*row);
    return sum / count;
  };
  summary.mean = average([](const Row& row) { return row.value; });
  summary.low = average([](const Row& row) { return row.low; });
  summary.high = average([](const Row& row) { return row.high; });
  summary.truth = average([](const Row& row) { return row.truth; });
  summary.seconds = average([](const Row& row) { return row.seconds; });
  summary.bias = summary.mean - summary.truth;
  summary.rmse =
      std::sqrt(average([](const Row& row) { return std::pow(row.value - row.truth, 2); }));
  if (rows.size() > 1) {
    const double square =
        average([&](const Row& row) { return std::pow(row.value - summary.mean, 2); });
    summary.spread = std::sqrt(square * count / (count - 1));
  }
  summary.interval = Interval::bound;
  std::vector<Estimate> figures;
  for (const Row* row : rows) {
    summary.interval = std::min(summary.interval, row->interval);
    figures.push_back(row->figure());
  }
  summary.evidence = common_evidence(figures);
}

// What a method lacks shows beside the others: its repeats, and the truth if its worker died.
void complete_from_task(std::vector<Summary>& summaries) {
  std::unordered_map<std::string, std::size_t> planned;
  std::unordered_map<std::string, double> truths;
  for (const Summary& one : summaries) {
    std::size_t& most = planned[mechanism_key(one)];
    most = std::max(most, one.repeats.size());
    if (one.is_information() && !std::isnan(one.truth)) {
      truths.try_emplace(mechanism_key(one) + '\0' + one.metric, one.truth);
    }
  }
  for (Summary& one : summaries) {
    one.planned = planned[mechanism_key(one)];
    const auto truth = truths.find(mechanism_key(one) + '\0' + one.metric);
    if (one.ok == 0 && truth != truths.end()) one.truth = truth->second;
  }
}

}  // namespace

Table::Item interval_item(double low, double high) {
  Table::Item item("[" + short_text(low) + ", " + short_text(high) + "]");
  item.low = low;
  item.high = high;
  return item;
}

std::string evidence_of(const Summary& summary) {
  return summary.ok > 1 ? mean_text(summary.evidence) : evidence_text(summary.evidence);
}

std::string setting_of(const CellResult& cell) { return settings_of({&cell}); }

std::string settings_of(const CellList& cells) {
  const std::string& name = field(cells.front()->mechanism->parameters, "tuned");
  std::set<double> values;
  for (const CellResult* cell : cells) {
    if (const auto value = as_number(field(cell->mechanism->parameters, name))) {
      values.insert(*value);
    }
  }
  if (values.empty()) return "";
  const std::string least = fmt::format("{:.4g}", *values.begin());
  const std::string most = fmt::format("{:.4g}", *values.rbegin());
  return name + "=" + least + (least == most ? "" : " to " + most);
}

std::optional<double> budget_of(const CellResult& cell, Budget::On on) {
  if (cell.tuned && cell.tuned->budget.on == on) return cell.tuned->budget.limit;
  const std::string key = on == Budget::On::leakage ? "max_leakage" : "max_distortion";
  if (is_outcome(*cell.mechanism, key)) return std::nullopt;
  return as_number(field(cell.mechanism->parameters, key));
}

std::string warnings_of(const Row& row) {
  const std::size_t start = row.message.find("warning: ");
  return row.status != Status::ok || start == std::string::npos ? "" : row.message.substr(start);
}

bool has_mechanism(const CellList& cells) {
  return !std::ranges::all_of(cells,
                              [](const CellResult* cell) { return is_identity(*cell->mechanism); });
}

std::string identity_of(const Setup& setup) {
  std::string identity = setup.label + '\0';
  for (const auto& [key, value] : setup.parameters) {
    if (!is_outcome(setup, key)) identity += key + '=' + value + '\0';
  }
  return identity;
}

std::vector<Summary> summarise(const CellList& cells) {
  const SetupNames sources = name_setups(cells, &CellResult::source);
  const SetupNames mechanisms = name_setups(cells, &CellResult::mechanism);
  const SetupNames methods = name_setups(cells, &CellResult::method);
  std::vector<Summary> summaries;
  std::unordered_map<std::string, std::size_t> places;
  // A cell whose worker died has no size where the spec leaves that to the source.
  std::unordered_map<std::string_view, std::size_t> sizes;
  for (const CellResult* cell : cells) {
    if (cell->samples > 0) sizes.try_emplace(sources.at(cell->source.get()), cell->samples);
  }
  for (const CellResult* cell : cells) {
    for (const Row& row : cell->rows) {
      Summary key;
      key.source = sources.at(cell->source.get());
      key.samples = cell->samples > 0 ? cell->samples : sizes[sources.at(cell->source.get())];
      key.mechanism = mechanisms.at(cell->mechanism.get());
      key.method = methods.at(cell->method.get());
      key.metric = row.name;
      key.unit = row.unit;
      const auto [place, added] = places.try_emplace(
          mechanism_key(key) + '\0' + key.method + '\0' + key.metric + '\0' + key.unit,
          summaries.size());
      if (added) summaries.push_back(std::move(key));
      summaries[place->second].repeats.emplace_back(cell, &row);
    }
  }
  for (Summary& summary : summaries) compute(summary);
  complete_from_task(summaries);
  return summaries;
}

std::vector<Summaries> group_by(const Summaries& summaries, const SummaryKey& key) {
  std::vector<Summaries> groups;
  std::unordered_map<std::string, std::size_t> places;
  for (const Summary* summary : summaries) {
    const auto [place, added] = places.try_emplace(key(*summary), groups.size());
    if (added) groups.emplace_back();
    groups[place->second].push_back(summary);
  }
  return groups;
}

std::string sample_key(const Summary& summary) {
  return summary.source + '\0' + std::to_string(summary.samples);
}

std::string mechanism_key(const Summary& summary) {
  return sample_key(summary) + '\0' + summary.mechanism;
}

}  // namespace leaklab::host

#include <algorithm>
#include <leaklab/compare.hpp>

namespace leaklab {

bool Summary::consistent_with_zero() const {
  if (!is_information() || interval == Interval::bound) return false;
  return std::isnan(low) ? mean <= 0 : low <= 0;
}

std::optional<Verdict> Summary::verdict() const {
  std::optional<Verdict> worst;
  for (const auto& [cell, row] : repeats) {
    if (cell->tuned) worst = std::max(worst.value_or(Verdict::met), cell->tuned->verdict);
  }
  return worst;
}

std::string Summary::tuned() const {
  host::CellList cells;
  for (const auto& [cell, row] : repeats) cells.push_back(cell);
  return host::settings_of(cells);
}

std::string Frontier::Point::name() const {
  const std::string setting = host::setting_of(*cell);
  return mechanism + (setting.empty() ? "" : " " + setting);
}

const Frontier::Point* Frontier::best_within(double budget) const {
  const auto beyond = std::ranges::upper_bound(
      efficient, budget, {}, [&](std::size_t place) { return points[place].leakage; });
  return beyond == efficient.begin() ? nullptr : &points[*(beyond - 1)];
}

namespace {

std::string constants_text(const Table& table) {
  std::string text;
  for (const auto& [name, value] : table.constants) {
    if (table.without_mechanism && name == "mechanism") continue;
    const bool plain = table.without_mechanism && name == "metric" && value == "leakage";
    text += (text.empty() ? ": " : ", ") + (plain ? "mutual information" : name + " " + value);
  }
  return text;
}

}  // namespace

void Table::note(std::string text) {
  if (std::ranges::count(notes, text) == 0) notes.push_back(std::move(text));
}

std::string Table::name() const {
  return title.substr(0, title.size() - constants_text(*this).size());
}

void Table::mark_without_mechanism() {
  title = name();
  without_mechanism = true;
  title += constants_text(*this);
}

void Table::compact(std::size_t movable) {
  if (rows.empty()) return;
  title = name();
  for (std::size_t i = header.size(); i-- > 0;) {
    const std::string first = rows.front()[i].text;
    const bool constant =
        std::ranges::all_of(rows, [&](const auto& row) { return row[i].text == first; });
    if (!constant || (i >= movable && !first.empty())) continue;
    if (!first.empty()) constants.emplace(constants.begin(), header[i], first);
    const auto offset = static_cast<std::ptrdiff_t>(i);
    header.erase(header.begin() + offset);
    for (auto& row : rows) row.erase(row.begin() + offset);
    if (i < key_columns) --key_columns;
  }
  title += constants_text(*this);
}

}  // namespace leaklab
