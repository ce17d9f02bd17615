#include "columns/inputs.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <optional>
#include <unordered_set>
#include <utility>

#include "columns/gaps.hpp"
#include "columns/groups.hpp"
#include "columns/transform.hpp"

namespace leaklab::columns {
namespace {

// With fewer distinct rows, their counts share a factor by chance too often.
constexpr std::size_t least_distinct_rows = 16;
constexpr double least_share_repeated = 0.05;
constexpr double least_share_of_fine_column = 0.95;
constexpr double most_rows_per_distinct = 4;
constexpr std::size_t sample_rows = 1024;

using Hash = std::uint64_t;

Hash mixed(Hash state, double value) {
  return scrambled(state + std::bit_cast<Hash>(value + 0.0) + 0x9e3779b97f4a7c15U);
}

Hash row_hash(const Views& table, std::size_t row) {
  Hash hash = 0;
  for (const Values values : table) hash = mixed(hash, values[row]);
  return hash;
}

// How often each of the distinct rows with the lowest hashes occurs. Sampling by hash keeps or
// drops all the copies of a row together.
struct Sample {
  std::vector<std::size_t> occurrences;
  Hash highest = ~Hash{0};
};

// Nothing if more than `sample_rows` of the hashes, which are at most `highest`, are distinct.
std::optional<Sample> sample_up_to(const std::vector<Hash>& hashes, Hash highest) {
  constexpr std::size_t slots = 8 * sample_rows;
  std::array<std::uint16_t, slots> entry_at{};  // counted from 1
  std::vector<Hash> distinct;
  Sample sample{{}, highest};
  for (const Hash hash : hashes) {
    std::size_t slot = hash % slots;
    while (entry_at[slot] != 0 && distinct[entry_at[slot] - 1] != hash) slot = (slot + 1) % slots;
    if (entry_at[slot] == 0) {
      if (distinct.size() == sample_rows) return std::nullopt;
      distinct.push_back(hash);
      sample.occurrences.push_back(0);
      entry_at[slot] = static_cast<std::uint16_t>(distinct.size());
    }
    ++sample.occurrences[entry_at[slot] - 1];
  }
  return sample;
}

Sample sample_of(const Views& table) {
  std::vector<Hash> hashes(table.front().size());
  for (const Values values : table) {
    for (std::size_t row = 0; row < hashes.size(); ++row)
      hashes[row] = mixed(hashes[row], values[row]);
  }
  for (Hash highest = ~Hash{0};; highest /= 2) {
    if (auto sample = sample_up_to(hashes, highest)) return std::move(*sample);
    std::size_t kept = 0;
    for (const Hash hash : hashes) {
      hashes[kept] = hash;
      kept += hash <= highest / 2 ? 1 : 0;
    }
    hashes.resize(kept);
  }
}

bool nearly_all(std::size_t part, std::size_t whole) {
  return static_cast<double>(part) >= least_share_of_fine_column * static_cast<double>(whole);
}

// Whether the column's value nearly always settles the whole row, and the rows repeat all the same.
bool repeats_only_with_its_row(Values values, const Views& table, Hash highest) {
  std::unordered_set<Hash> distinct_values;
  std::unordered_set<Hash> distinct_rows;
  std::size_t rows = 0;
  for (std::size_t row = 0; row < values.size(); ++row) {
    const Hash hash = mixed(0, values[row]);
    if (hash > highest) continue;
    ++rows;
    distinct_values.insert(hash);
    distinct_rows.insert(row_hash(table, row));
  }
  return distinct_values.size() >= least_distinct_rows &&
         nearly_all(distinct_values.size(), distinct_rows.size()) &&
         nearly_all(rows - distinct_rows.size(), rows - distinct_values.size());
}

// Whether one row holds a tenth of the variance, in a column so long that chance cannot do that.
bool is_dominated_by_a_row(const std::vector<double>& standard) {
  constexpr std::size_t least_rows = 500;
  const double limit = static_cast<double>(standard.size()) / 10;
  return standard.size() >= least_rows &&
         std::ranges::any_of(standard, [&](double value) { return value * value > limit; });
}

std::vector<double> preprocessed(Values values, const std::string& preprocess) {
  if (preprocess == "none") return {values.begin(), values.end()};
  return preprocess == "rank" ? normal_scores(values) : standardised(values);
}

// Once, however wide the table.
void warn_of_outliers(const std::vector<std::string>& names, const Context& context) {
  if (names.empty()) return;
  const std::string subject = names.size() == 1 ? " has outliers that set its scale"
                                                : " and " + std::to_string(names.size() - 1) +
                                                      " more have outliers that set their scale";
  context.warn("column \"" + names.front() + '"' + subject +
               R"(; preprocess = "rank" is immune to them)");
}

// Adds the columns that vary to `varying`, and tells whether there were any.
bool collect_varying(FrameView frame, Frame& varying, const Context& context) {
  const std::size_t before = varying.columns();
  for (std::size_t i = 0; i < frame.columns(); ++i) {
    const ColumnView column = frame[i];
    if (!is_constant(column.values())) {
      varying.borrow(column);
    } else if (!column.marks_gaps() && with_its_mark(frame, i).columns() == 1) {
      context.warn("column \"" + column.name() + "\" is constant, so it carries no information");
    }
  }
  return varying.columns() > before;
}

// Whether rows that are only near in a column mostly agree in the rest, as equal ones would anyway.
bool settles_its_neighbours(FrameView frame, const ColumnView& settler,
                            std::vector<std::size_t> rows) {
  std::ranges::sort(rows, {}, [&](std::size_t row) { return settler[row]; });
  std::size_t steps = 0;
  std::size_t alike = 0;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    if (settler[rows[i]] == settler[rows[i - 1]]) continue;
    std::size_t differences = 0;
    for (const ColumnView column : frame)
      differences += column[rows[i]] == column[rows[i - 1]] ? 0 : 1;
    ++steps;
    alike += differences == 1 ? 1 : 0;
  }
  return 5 * alike >= 4 * steps;
}

// A category that settles the rest of its row, as a town does its region, repeats with the row by
// nature. Only a measurement that does so shows copies.
bool is_settled_by_a_category(FrameView frame, const Views& table) {
  const Sample rows = sample_of(table);
  std::vector<std::size_t> sampled;
  for (std::size_t row = 0; row < frame.rows(); ++row) {
    if (row_hash(table, row) <= rows.highest) sampled.push_back(row);
  }
  const bool all_repeat =
      std::ranges::all_of(rows.occurrences, [](std::size_t count) { return count > 1; });
  bool settled = false;
  for (const ColumnView column : frame) {
    std::unordered_set<double> values;
    for (const std::size_t row : sampled) values.insert(column[row]);
    if (!nearly_all(values.size(), rows.occurrences.size())) continue;
    if (column.type() == ColumnType::continuous &&
        (all_repeat || !settles_its_neighbours(frame, column, sampled)))
      return false;
    settled = true;
  }
  return settled;
}

}  // namespace

// Stand-ins are equal by design, so only rows without them are compared.
bool seems_copied(FrameView frame) {
  const Frame plain = without_marks(frame);
  const Frame known = plain.columns() == frame.columns()
                          ? side_by_side(plain, {})
                          : take_rows(plain, rows_unless(gap_rows(frame, Gaps::marked)));
  Views table;
  for (const ColumnView column : known) table.push_back(column.values());
  return has_copied_rows(table) && !is_settled_by_a_category(known, table);
}

void Options::declare(Parameters& parameters) {
  parameters
      .add("preprocess", preprocess,
           "Map of each numeric column: to mean 0 and variance 1, to normal scores, or none")
      .one_of({"standard", "rank", "none"});
  parameters.add("interval", interval, "Whether to give a 95% sampling interval");
}

Variable prepare(FrameView frame, const std::string& preprocess, const Context& context) {
  Variable variable;
  std::vector<std::string> dominated;
  for (const ColumnView column : frame) {
    if (is_constant(column.values())) continue;
    if (column.categorical()) {
      variable.codes.push_back(column.values());
    } else {
      variable.numeric.push_back(preprocessed(column.values(), preprocess));
      if (preprocess == "standard" && is_dominated_by_a_row(variable.numeric.back()))
        dominated.push_back(column.name());
    }
  }
  warn_of_outliers(dominated, context);
  return variable;
}

Table with_indicators(Variable variable) {
  Table table = std::move(variable.numeric);
  for (const Values codes : variable.codes) {
    for (auto& indicator : indicators(codes)) table.push_back(std::move(indicator));
  }
  return table;
}

std::size_t width_with_indicators(const Variable& variable) {
  std::size_t width = variable.numeric.size();
  for (const Values codes : variable.codes) width += groups_of_codes(codes).count;
  return width;
}

bool has_copied_rows(const Views& table) {
  if (table.empty()) return false;
  const Sample sample = sample_of(table);
  const std::size_t distinct = sample.occurrences.size();
  if (distinct < least_distinct_rows) return false;

  std::size_t common_factor = 0;
  std::size_t repeated = 0;
  for (const std::size_t count : sample.occurrences) {
    if (common_factor != 1) common_factor = std::gcd(common_factor, count);
    repeated += count > 1 ? 1 : 0;
  }
  if (common_factor > 1) return true;
  if (static_cast<double>(repeated) < least_share_repeated * static_cast<double>(distinct)) {
    return false;
  }
  // A few values that fill the table are categories, even if one column settles the others.
  const double sampled_share = static_cast<double>(sample.highest) / static_cast<double>(~Hash{0});
  const double sampled_rows = sampled_share * static_cast<double>(table.front().size());
  if (sampled_rows > most_rows_per_distinct * static_cast<double>(distinct)) return false;
  return std::ranges::any_of(table, [&](Values values) {
    return repeats_only_with_its_row(values, table, sample.highest);
  });
}

bool check_inputs(FrameView a, FrameView b, FrameView given, const Context& context) {
  if (a.rows() < 2) {
    throw Skipped("an estimate needs at least 2 rows; there are " + std::to_string(a.rows()));
  }
  Frame varying;
  const bool a_varies = collect_varying(a, varying, context);
  const bool b_varies = collect_varying(b, varying, context);
  if (!a_varies || !b_varies) return false;
  collect_varying(given, varying, context);
  if (context.blocks().empty() && seems_copied(varying)) {
    context.warn(
        "many rows are exact duplicates of others, which makes the estimate too high and its "
        "interval too narrow; remove them unless they are separate observations");
  }
  return true;
}

Estimate no_information(const Options& options) {
  return options.interval ? Estimate{0, 0, 0, Interval::sampling} : Estimate{0};
}

}  // namespace leaklab::columns
