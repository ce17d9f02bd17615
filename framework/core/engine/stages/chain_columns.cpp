#include "stages/chain_columns.hpp"

#include <leaklab/error.hpp>

#include <bit>
#include <limits>

#include "columns/gaps.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

std::uint64_t stirred(std::uint64_t hash, std::uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 32);
}

std::vector<std::uint64_t> row_hashes(FrameView frame) {
  std::vector<std::uint64_t> hashes(frame.rows());
  for (const ColumnView column : frame) {
    for (std::size_t row = 0; row < hashes.size(); ++row) {
      // Adding zero turns -0 into 0, which it equals.
      hashes[row] = stirred(hashes[row], std::bit_cast<std::uint64_t>(column[row] + 0.0));
    }
  }
  return hashes;
}

bool same_row(FrameView first, std::size_t i, FrameView second, std::size_t j) {
  for (std::size_t column = 0; column < first.columns(); ++column) {
    if (first[column][i] != second[column][j]) return false;
  }
  return true;
}

}  // namespace

ChainColumns::ChainColumns(FrameView frame) {
  for (const ColumnView column : frame) append({column});
}

void ChainColumns::append(Slot slot) {
  position_.try_emplace(slot.column.name(), slots_.size());
  slots_.push_back(std::move(slot));
}

ChainColumns ChainColumns::only(const std::vector<std::string>& names) const {
  ChainColumns picked;
  for (const std::string& name : names) {
    const auto found = position_.find(name);
    if (found == position_.end()) {
      throw BadInput("the data have no column \"" + name + "\"; " +
                     nearest_of(name, frame().view().names()));
    }
    picked.append(slots_[found->second]);
  }
  return picked;
}

void ChainColumns::splice(const std::vector<std::string>& replaced, Frame made) {
  std::unordered_map<std::string, std::size_t> vacated;
  for (const std::string& name : replaced) {
    auto entry = position_.extract(name);
    if (entry.empty()) continue;
    slots_[entry.mapped()].present = false;
    slots_[entry.mapped()].owner.reset();
    vacated.insert(std::move(entry));
  }
  const auto owner = std::make_shared<const Frame>(std::move(made));
  for (const ColumnView column : *owner) {
    if (const auto place = vacated.find(column.name()); place != vacated.end()) {
      if (position_.insert(*place).second) slots_[place->second] = {column, owner};
    } else if (has(column.name())) {
      throw BadInput("a mechanism makes a column \"" + column.name() + "\", which the data have");
    } else {
      append({column, owner});
    }
  }
}

Frame ChainColumns::frame() const {
  Frame frame;
  for (const Slot& slot : slots_) {
    if (slot.present) frame.borrow(slot.column);
  }
  return frame;
}

Frame with_typical_stand_ins(FrameView input, const ChainColumns& all) {
  Frame typical;
  for (const ColumnView column : input) {
    const std::string mark = columns::mark_name(column.name());
    if (!all.has(mark)) {
      typical.borrow(column);
      continue;
    }
    const std::vector<bool> gaps = columns::gap_rows(all.only({mark}).frame());
    const std::vector<std::size_t> known = columns::rows_unless(gaps);
    const std::size_t count = gaps.size() - known.size();
    const auto values = typical.builder().add_like(column, gaps.size());
    for (std::size_t row = 0, filled = 0; row < values.size(); ++row) {
      values[row] =
          column[gaps[row] && !known.empty() ? known[filled++ * known.size() / count] : row];
    }
  }
  return typical;
}

void rule_out_changes(FrameView given, FrameView released, std::span<double> out) {
  if (given.columns() == 0) return;
  // Each row is named by the first given row that equals it, so that a pair costs one comparison.
  const auto none = static_cast<double>(given.rows());
  std::unordered_multimap<std::uint64_t, std::size_t> firsts;
  const auto first_like = [&](FrameView frame, std::size_t row, std::uint64_t hash) {
    for (auto [at, end] = firsts.equal_range(hash); at != end; ++at) {
      if (same_row(frame, row, given, at->second)) return static_cast<double>(at->second);
    }
    return none;
  };
  std::vector<double> of_given;
  for (const std::uint64_t hash : row_hashes(given)) {
    const std::size_t row = of_given.size();
    const double first = first_like(given, row, hash);
    if (first == none) firsts.emplace(hash, row);
    of_given.push_back(first == none ? static_cast<double>(row) : first);
  }
  const std::vector<std::uint64_t> hashes = row_hashes(released);
  constexpr double impossible = -std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < released.rows(); ++i) {
    const double first = first_like(released, i, hashes[i]);
    const auto line = out.subspan(i * given.rows(), given.rows());
    for (std::size_t j = 0; j < line.size(); ++j) {
      line[j] = of_given[j] == first ? line[j] : impossible;
    }
  }
}

std::uint64_t fingerprint(FrameView frame) {
  std::uint64_t whole = frame.rows();
  for (const std::uint64_t hash : row_hashes(frame)) whole = stirred(whole + 1, hash);
  return whole;
}

}  // namespace leaklab::host
