#include "fidelity/matched.hpp"

#include <numeric>
#include <unordered_map>

#include "columns/gaps.hpp"
#include "columns/order.hpp"

namespace leaklab::fidelity {
namespace {

// Each bin takes an equal share of the rows that are left, so a heavy tie costs only one.
std::vector<double> edges_of(columns::Values values, const std::vector<bool>& gaps) {
  constexpr std::size_t deciles = 10;
  constexpr std::size_t few_values = 20;
  std::vector<double> known;
  for (const std::size_t row : columns::rows_unless(gaps)) known.push_back(values[row]);
  known = columns::sorted(known).values;
  std::size_t distinct = 0;
  columns::for_each_run(known, [&](std::size_t, std::size_t) { ++distinct; });
  std::vector<double> edges;
  std::size_t start = 0;
  columns::for_each_run(known, [&](std::size_t, std::size_t last) {
    if (last == known.size()) return;
    if (distinct > few_values && (last - start) * (deciles - edges.size()) < known.size() - start) {
      return;
    }
    const double middle = std::midpoint(known[last - 1], known[last]);
    edges.push_back(middle < known[last] ? middle : known[last - 1]);
    start = last;
  });
  return edges;
}

class Binner {
 public:
  Binner(const ColumnView& column, const std::vector<bool>& gaps) {
    if (!column.categorical()) edges_ = edges_of(column.values(), gaps);
  }

  std::vector<columns::Row> bins_of(const ColumnView& column, const std::vector<bool>& gaps) {
    std::vector<columns::Row> of_code;
    for (std::size_t code = 0; column.categorical() && code < column.level_count(); ++code) {
      const auto next = static_cast<columns::Row>(labels_.size());
      of_code.push_back(labels_.try_emplace(column.level(code), next).first->second);
    }
    std::vector<columns::Row> bins(gaps.size());
    for (std::size_t row = 0; row < bins.size(); ++row) {
      if (gaps[row]) continue;
      bins[row] = column.categorical()
                      ? of_code[column.code(row)]
                      : static_cast<columns::Row>(std::ranges::lower_bound(edges_, column[row]) -
                                                  edges_.begin() + 1);
    }
    return bins;
  }

  std::size_t count() const { return std::max(labels_.size(), edges_.size() + 2); }

 private:
  std::vector<double> edges_;
  std::unordered_map<std::string, columns::Row> labels_{{LEAKLAB_GAP, 0}};
};

class Named {
 public:
  explicit Named(FrameView table) : table_(table) {
    for (std::size_t i = 0; i < table.columns(); ++i) places_.emplace(table[i].name(), i);
  }

  std::optional<ColumnView> column(const std::string& name) const {
    const auto found = places_.find(name);
    return found == places_.end() ? std::nullopt : std::optional(table_[found->second]);
  }

  std::vector<bool> gaps(const std::string& name) const {
    Frame both;
    for (const auto& part : {column(name), column(columns::mark_name(name))}) {
      if (part) both.borrow(*part);
    }
    return columns::gap_rows(both);
  }

 private:
  FrameView table_;
  std::unordered_map<std::string, std::size_t> places_;
};

}  // namespace

std::vector<Matched> match(FrameView real_table, FrameView released_table) {
  const Named before(real_table);
  const Named after(released_table);
  std::vector<Matched> all;
  for (const ColumnView column : real_table) {
    if (column.marks_gaps()) continue;
    Matched& matched = all.emplace_back(Matched{column.name(), !column.categorical()});
    const std::vector<bool> gaps = before.gaps(matched.name);
    Binner binner(column, gaps);
    matched.bins[real] = binner.bins_of(column, gaps);
    matched.values[real] = column.values();
    const auto form = after.column(matched.name);
    if (form && form->categorical() == column.categorical()) {
      matched.bins[released] = binner.bins_of(*form, after.gaps(matched.name));
      matched.values[released] = form->values();
      matched.bin_count = binner.count();
    } else {
      matched.lost = true;
      matched.bins[released].assign(released_table.rows(),
                                    static_cast<columns::Row>(binner.count()));
      matched.bin_count = binner.count() + 1;
    }
  }
  return all;
}

std::vector<double> bin_shares(const Matched& column, const Part& part) {
  std::vector<double> shares(column.bin_count);
  const auto& bins = column.bins.at(part.side);
  for (const std::size_t row : part.rows) ++shares[bins[row]];
  for (double& share : shares) share /= static_cast<double>(part.rows.size());
  return shares;
}

}  // namespace leaklab::fidelity
