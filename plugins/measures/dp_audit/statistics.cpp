#include "statistics.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <unordered_map>

namespace leaklab::dp_audit {
namespace {

using RowNumber = std::function<double(std::size_t)>;
using RowKey = std::function<std::uint64_t(std::size_t)>;
using RowText = std::function<std::string(std::size_t)>;

Statistic ordered(const std::string& name, RowNumber of) {
  return {std::move(of), [name](double low, double high) {
            if (low == high) return fmt::format("{} = {:.8g}", name, low);
            if (low == -HUGE_VAL) return fmt::format("{} <= {:.8g}", name, high);
            if (std::isinf(high)) return fmt::format("{} >= {:.8g}", name, low);
            return fmt::format("{:.8g} <= {} <= {:.8g}", low, name, high);
          }};
}

std::string cell_text(const ColumnView& column, std::size_t row) {
  if (column.categorical()) return column.level(column.code(row));
  return std::isnan(column[row]) ? LEAKLAB_GAP : fmt::format("{:.8g}", column[row]);
}

// The pseudo-counts keep rare values from looking decisive.
double log_ratio(const std::array<double, 2>& counts, const Sides& training) {
  const auto share = [&](std::size_t side) {
    return (counts[side] + 2) / (static_cast<double>(training[side].size()) + 2);
  };
  return std::log(share(1) / share(0));
}

struct Atom {
  double score;
  std::size_t example;  // a row
};

using Atoms = std::unordered_map<std::uint64_t, Atom>;

// The keys that occur several times, each scored by how much likelier one input makes it.
Atoms repeated_keys(const RowKey& key, const Sides& training) {
  std::vector<std::pair<std::uint64_t, std::size_t>> keyed;
  for (const std::size_t side : {0, 1}) {
    for (const std::size_t row : training[side]) keyed.emplace_back(key(row), (2 * row) + side);
  }
  std::sort(keyed.begin(), keyed.end());
  Atoms atoms;
  for (std::size_t first = 0, last = 0; first < keyed.size(); first = last) {
    std::array<double, 2> counts{};
    for (; last < keyed.size() && keyed[last].first == keyed[first].first; ++last) {
      ++counts[keyed[last].second % 2];
    }
    if (last - first < 3) continue;
    atoms[keyed[first].first] = {log_ratio(counts, training), keyed[first].second / 2};
  }
  return atoms;
}

std::string list_atoms(const Atoms& atoms, const RowText& text, double low, double high) {
  constexpr std::size_t most_shown = 6;
  std::vector<std::size_t> rows;
  for (const auto& [key, atom] : atoms) {
    if (low <= atom.score && atom.score <= high) rows.push_back(atom.example);
  }
  std::sort(rows.begin(), rows.end());
  std::string list;
  for (std::size_t i = 0; i < std::min(rows.size(), most_shown); ++i) {
    list += (i == 0 ? "" : ", ") + text(rows[i]);
  }
  if (rows.size() > most_shown) list += fmt::format(" and {} more", rows.size() - most_shown);
  if (low <= 0 && 0 <= high) list += rows.empty() ? "rare values" : ", rare values";
  return list;
}

// Orders the values of a key by likelihood ratio, so that an interval is a set of values.
void add_ranking(const std::string& name, const RowKey& key, const RowText& text,
                 const Sides& training, std::vector<Statistic>& statistics) {
  const auto atoms = std::make_shared<const Atoms>(repeated_keys(key, training));
  if (atoms->empty()) return;
  statistics.push_back({[atoms, key](std::size_t row) {
                          const auto found = atoms->find(key(row));
                          return found == atoms->end() ? 0 : found->second.score;
                        },
                        [atoms, name, text](double low, double high) {
                          return name + " in {" + list_atoms(*atoms, text, low, high) + "}";
                        }});
}

// The log likelihood ratio of one column, from a coarse histogram with a last bin for NaN.
RowNumber binned_ratio(const ColumnView& column, const Sides& training) {
  constexpr std::size_t bins = 24;
  std::vector<double> values;
  for (const auto& rows : training) {
    for (const std::size_t row : rows) values.push_back(column[row]);
  }
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::sort(values.begin(), values.end());
  std::vector<double> edges;
  for (std::size_t i = 1; i < bins && !values.empty(); ++i) {
    edges.push_back(values[i * values.size() / bins]);
  }
  const auto bin_of = [edges, column](std::size_t row) -> std::size_t {
    if (std::isnan(column[row])) return bins;
    return std::upper_bound(edges.begin(), edges.end(), column[row]) - edges.begin();
  };
  std::array<std::array<double, 2>, bins + 1> counts{};
  for (const std::size_t side : {0, 1}) {
    for (const std::size_t row : training[side]) ++counts[bin_of(row)][side];
  }
  std::array<double, bins + 1> scores{};
  for (std::size_t bin = 0; bin <= bins; ++bin) scores[bin] = log_ratio(counts[bin], training);
  return [bin_of, scores](std::size_t row) { return scores[bin_of(row)]; };
}

template <class Combine>
RowNumber folded(const std::vector<RowNumber>& parts, Combine combine) {
  return [parts, combine](std::size_t row) {
    double result = parts.front()(row);
    for (std::size_t i = 1; i < parts.size(); ++i) result = combine(result, parts[i](row));
    return result;
  };
}

void add_whole_rows(FrameView outputs, const Sides& training, std::vector<Statistic>& statistics) {
  const auto key = [outputs](std::size_t row) {
    std::uint64_t hash = 0;
    for (const ColumnView column : outputs) {
      hash = (hash + std::rotl(std::bit_cast<std::uint64_t>(column[row]), 32) + 1) *
             0x9e3779b97f4a7c15;
      hash ^= hash >> 29;
    }
    return hash;
  };
  const auto text = [outputs](std::size_t row) {
    std::string cells;
    for (const ColumnView column : outputs) {
      cells += (cells.empty() ? "(" : ", ") + cell_text(column, row);
    }
    return cells + ")";
  };
  add_ranking("the output", key, text, training, statistics);
  std::vector<RowNumber> ratios;
  for (const ColumnView column : outputs) ratios.push_back(binned_ratio(column, training));
  statistics.push_back(
      ordered("the columns' summed log likelihood ratio", folded(ratios, std::plus())));
}

void add_combinations(const std::vector<ColumnView>& numeric, std::vector<Statistic>& statistics) {
  std::vector<RowNumber> values;
  values.reserve(numeric.size());
  for (const ColumnView& column : numeric) {
    values.emplace_back([column](std::size_t row) { return column[row]; });
  }
  const auto least = [](double a, double b) { return std::fmin(a, b); };
  const auto most = [](double a, double b) { return std::fmax(a, b); };
  statistics.push_back(ordered("the sum of the columns", folded(values, std::plus())));
  statistics.push_back(ordered("the smallest column", folded(values, least)));
  statistics.push_back(ordered("the largest column", folded(values, most)));
  // Noise that two columns share cancels in their difference.
  for (std::size_t i = 1; i < numeric.size(); ++i) {
    statistics.push_back(ordered(numeric[i - 1].name() + " - " + numeric[i].name(),
                                 folded({values[i - 1], values[i]}, std::minus())));
  }
}

// The k of the smallest 2^k in a number. Adding an answer to floating-point noise wipes out the
// places below the answer's own (Mironov 2012).
double lowest_place(double number) {
  if (!std::isfinite(number)) return std::nan("");
  if (number == 0) return 1024;
  int exponent = 0;
  const auto digits = static_cast<std::uint64_t>(std::abs(std::frexp(number, &exponent)) * 0x1p53);
  return exponent - 53 + std::countr_zero(digits);
}

void add_low_bits(const ColumnView& column, const Sides& training,
                  std::vector<Statistic>& statistics) {
  statistics.push_back(ordered("the place of the lowest set bit of " + column.name(),
                               [column](std::size_t row) { return lowest_place(column[row]); }));
  const auto last_byte = [column](std::size_t row) {
    return std::bit_cast<std::uint64_t>(column[row]) & 0xff;
  };
  add_ranking(
      "the last byte of " + column.name(), last_byte,
      [last_byte](std::size_t row) { return std::to_string(last_byte(row)); }, training,
      statistics);
}

}  // namespace

std::vector<Statistic> statistics_of(FrameView outputs, const Sides& training, bool bits) {
  std::vector<Statistic> statistics;
  std::vector<ColumnView> numeric;
  for (const ColumnView column : outputs) {
    if (!column.categorical()) {
      numeric.push_back(column);
      statistics.push_back(
          ordered(column.name(), [column](std::size_t row) { return column[row]; }));
      if (bits) add_low_bits(column, training, statistics);
    }
    add_ranking(
        column.name(),
        [column](std::size_t row) { return std::bit_cast<std::uint64_t>(column[row]); },
        [column](std::size_t row) { return cell_text(column, row); }, training, statistics);
  }
  if (numeric.size() > 1) add_combinations(numeric, statistics);
  if (outputs.columns() > 1) add_whole_rows(outputs, training, statistics);
  return statistics;
}

}  // namespace leaklab::dp_audit
