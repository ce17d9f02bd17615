#include "release/table_cells.hpp"

#include <unordered_map>

#include "data/columns.hpp"
#include "tables/unicode.hpp"

namespace leaklab::host {
namespace {

std::vector<bool> gaps_of(FrameView frame, std::size_t column) {
  return columns::gap_rows(columns::with_its_mark(frame, column));
}

bool same_values(const ColumnView& before, const ColumnView& after, const std::vector<bool>& gaps) {
  if (before.categorical() != after.categorical()) return false;
  for (std::size_t row = 0; row < gaps.size(); ++row) {
    if (gaps[row]) continue;
    const bool same = before.categorical()
                          ? std::string_view(before.raw().levels[before.code(row)]) ==
                                after.raw().levels[after.code(row)]
                          : before[row] == after[row];
    if (!same) return false;
  }
  return true;
}

// For each row, how many other spellings of its value came before its own first did.
std::vector<double> spelling_numbers(const ColumnView& values, const std::vector<bool>& gaps,
                                     const Data::Column& cells,
                                     std::span<const std::size_t> origins) {
  std::unordered_map<double, double> spellings_of;
  double of_gap = 0;
  std::unordered_map<std::string, double> number_of;
  std::vector<double> numbers(gaps.size());
  for (std::size_t row = 0; row < gaps.size(); ++row) {
    const auto [entry, is_new] = number_of.try_emplace(stored_form(cells, origins[row]));
    if (is_new) entry->second = gaps[row] ? of_gap++ : spellings_of[values[row]]++;
    numbers[row] = entry->second;
  }
  return numbers;
}

// The reader keeps its cells in `kept` as long as the result lives.
std::shared_ptr<void> keeping(PluginHost& host, const tables::KeptCells* kept) {
  host.lend(tables::KeptCells::service, kept);
  return {nullptr, [&host](void*) { host.lend(tables::KeptCells::service, nullptr); }};
}

}  // namespace

std::vector<Frame> TableCells::read(const std::string& path, const Settings& options,
                                    std::size_t roles, const Bench& bench) {
  const auto lending = keeping(bench.host, &kept_);
  std::vector<Frame> frames(roles);
  std::vector<FrameBuilder> builders;
  std::vector<const leaklab_builder*> tables;
  builders.reserve(roles);
  tables.reserve(roles);
  for (Frame& frame : frames) tables.push_back(builders.emplace_back(frame.builder()).raw());
  bench.context("").read_roles(path, options, tables);
  return frames;
}

Data::Column TableCells::own(const std::string& name, std::span<const std::size_t> rows,
                             bool as_text) const {
  Data::Column cells = rows_of(kept_.columns.at(name).cells, rows);
  cells.name = name;
  return as_text ? as_texts(std::move(cells)) : cells;
}

std::unique_ptr<LoadedSource> TableCells::load(const Entry& source, const Bench& bench) {
  const auto lending = keeping(bench.host, source.steps.front().name == "table" ? &kept_ : nullptr);
  auto loaded = std::make_unique<LoadedSource>(source, bench);
  // Only then are its rows known to be the reader's.
  if (!loaded->handed_over()) kept_.columns.clear();
  const Value* carry = source.steps.front().settings.find("carry");
  if (carry == nullptr || kept_.columns.empty()) return loaded;
  for (const Value& name : carry->items()) carried_.push_back(name.text());
  return loaded;
}

std::set<std::string> TableCells::time_columns() const {
  std::set<std::string> names;
  for (const auto& [name, column] : kept_.columns) {
    if (column.is_time) names.insert(name);
  }
  return names;
}

void TableCells::compare(FrameView data, FrameView file, std::vector<std::size_t> origins,
                         const std::set<std::string>& promised) {
  origins_ = std::move(origins);
  for (std::size_t i = 0; i < file.columns(); ++i) {
    const std::string name = file[i].name();
    const auto kept = kept_.columns.find(name);
    const auto place = kept == kept_.columns.end() ? std::nullopt : data.find(name);
    if (!place) continue;
    const std::vector<bool> gaps = gaps_of(data, *place);
    if (gaps != gaps_of(file, i) || !same_values(data[*place], file[i], gaps)) continue;
    std::vector<double> numbers =
        spelling_numbers(data[*place], gaps, kept->second.cells, origins_);
    const auto most = static_cast<std::size_t>(std::ranges::max(numbers));
    if (most > 0 && promised.contains(name)) continue;
    copied_.push_back(name);
    if (most == 0) continue;
    std::vector<std::string> levels(most + 1);
    for (std::size_t number = 0; number <= most; ++number) levels[number] = std::to_string(number);
    spellings_.add(name + " ", std::move(numbers), ColumnType::categorical, std::move(levels));
  }
}

ColumnKind TableCells::kind_of(const std::string& name, FrameView data) const {
  const auto kept = kept_.columns.find(name);
  const auto place = data.find(name);
  if (!place) return {};
  const ColumnView values = data[*place];
  ColumnKind kind;
  if (values.type() == ColumnType::integer) kind.is = ColumnKind::Is::whole;
  if (kept == kept_.columns.end()) return kind;
  const auto& [cells, is_time, of_text_file] = kept->second;
  kind.shape = rows_of(cells, {});
  if (is_time) {
    const auto within_a_day = [](double days) { return days >= 0 && days < 1; };
    const bool clock = cells.has_texts() && values.type() == ColumnType::continuous &&
                       std::ranges::all_of(values.values(), within_a_day);
    kind.is = clock ? ColumnKind::Is::time_of_day : ColumnKind::Is::moment;
    kind.whole_days = values.type() == ColumnType::integer;
  }
  if (!of_text_file) return kind;
  // Several spellings would tell which one a row had.
  const std::vector<bool> gaps = gaps_of(data, *place);
  std::set<std::string> spelled;
  for (std::size_t row = 0; row < gaps.size(); ++row) {
    if (gaps[row]) spelled.insert(cells.texts[origins_[row]]);
  }
  // Noise may well give a number such as -1, which must then not pass for a gap.
  if (spelled.size() == 1 && std::ranges::none_of(*spelled.begin(), &tables::is_digit))
    kind.gap = *spelled.begin();
  return kind;
}

std::vector<Data::Column> TableCells::write(FrameView data, FrameView file,
                                            const Exponents& exponents,
                                            std::span<const std::size_t> order,
                                            bool as_text) const {
  const std::set<std::string> copied(copied_.begin(), copied_.end());
  std::vector<std::size_t> in_table(order.size());
  std::ranges::transform(order, in_table.begin(), [&](std::size_t row) { return origins_[row]; });
  std::vector<Data::Column> written;
  written.reserve(carried_.size() + file.columns());
  for (const std::string& name : carried_) written.push_back(own(name, in_table, as_text));
  for (std::size_t i = 0; i < file.columns() && !file[i].marks_gaps(); ++i) {
    const std::string name = file[i].name();
    const Frame column = take_rows(columns::with_its_mark(file, i), order);
    const std::vector<bool> gaps = columns::gap_rows(column);
    if (!copied.contains(name)) {
      written.push_back(changed_cells(column[0], gaps, exponents[i], kind_of(name, data), as_text));
      continue;
    }
    const tables::KeptCells::Column& kept = kept_.columns.at(name);
    Data::Column cells = rows_of(kept.cells, in_table);
    if (as_text) {
      cells = as_texts(std::move(cells));
    } else if (kept.of_text_file) {
      cells = as_typed(std::move(cells), column[0], gaps, kept.is_time);
    }
    cells.name = name;
    written.push_back(std::move(cells));
  }
  return written;
}

Frame with_open_gaps(FrameView file, std::span<const std::size_t> order) {
  Frame table;
  for (std::size_t i = 0; i < file.columns() && !file[i].marks_gaps(); ++i) {
    const ColumnView column = file[i];
    const std::vector<bool> gaps = columns::marked_rows(file, column.name());
    std::vector<std::string> levels = column.levels();
    double gap = unknown;
    if (column.categorical() && columns::with_its_mark(file, i).columns() > 1) {
      gap = static_cast<double>(columns::gap_code(column).value_or(levels.size()));
      if (!columns::gap_code(column)) levels.emplace_back(LEAKLAB_GAP);
    }
    std::vector<double> values(order.size());
    std::ranges::transform(order, values.begin(),
                           [&](std::size_t row) { return gaps[row] ? gap : column[row]; });
    table.add(column.name(), std::move(values), column.type(), std::move(levels));
  }
  return table;
}

}  // namespace leaklab::host
