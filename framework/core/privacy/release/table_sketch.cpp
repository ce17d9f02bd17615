#include "release/table_sketch.hpp"

#include <bit>

#include "columns/column.hpp"
#include "digest/digest.hpp"

namespace leaklab::host {
namespace {

using columns::scrambled;

std::uint64_t hash_of_text(const std::string& text) {
  return std::stoull(digest(text).substr(0, 16), nullptr, 16);
}

// By the names of columns and categories, since their order differs from file to file.
std::vector<std::uint64_t> hashes_of_rows(FrameView table) {
  std::vector<std::uint64_t> hashes(table.rows());
  for (const ColumnView column : table) {
    const std::uint64_t name = hash_of_text(column.name());
    std::vector<std::uint64_t> levels;
    for (const std::string& level : column.levels()) levels.push_back(hash_of_text(level));
    for (std::size_t row = 0; row < hashes.size(); ++row) {
      const auto cell = column.categorical() ? levels[column.code(row)]
                                             : std::bit_cast<std::uint64_t>(column[row] + 0.0);
      hashes[row] += scrambled(name ^ scrambled(cell));
    }
  }
  return hashes;
}

}  // namespace

TableSketch::TableSketch(FrameView table) : rows_(table.rows()) {
  std::vector<std::uint64_t> hashes = hashes_of_rows(table);
  std::ranges::sort(hashes);
  std::uint64_t copy = 0;  // equal rows count apart, as the first, the second and so on
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    copy = row > 0 && hashes[row] == hashes[row - 1] ? copy + 1 : 0;
    const std::uint64_t hash = scrambled(hashes[row] + copy);
    counters_.at(hash % counters_.size()) += hash >> 63 == 0 ? 1 : -1;
  }
}

TableSketch::TableSketch(Decoder& in) : rows_(in.count()) {
  for (double& counter : counters_) counter = in.real();
}

void TableSketch::encode(Encoder& out) const {
  out.count(rows_);
  for (const double counter : counters_) out.real(counter);
}

double TableSketch::unshared_rows(const TableSketch& other) const {
  double squares = 0;
  for (std::size_t i = 0; i < counters_.size(); ++i) {
    const double difference = counters_.at(i) - other.counters_.at(i);
    squares += difference * difference;
  }
  return squares;
}

bool TableSketch::resembles(const TableSketch& other) const {
  return unshared_rows(other) <=
         (static_cast<double>(rows_) + static_cast<double>(other.rows_)) / 4;
}

}  // namespace leaklab::host
