#include "dependent/trades.hpp"

#include <algorithm>
#include <map>

namespace leaklab::dependent {

std::vector<std::size_t> rows_to_trade(const Layout& layout) {
  std::vector<columns::Row> room = columns::sizes(layout.groups);
  std::map<std::size_t, columns::Row> cut_to;
  for (const columns::Row size : room) cut_to[size] = 0;
  std::size_t least = 0;
  for (auto& [size, cut] : cut_to) {
    if (2 * size > 3 * least) least = size;
    cut = static_cast<columns::Row>(least);
  }
  for (columns::Row& size : room) size = cut_to[size];
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < layout.groups.of_row.size(); ++row) {
    columns::Row& left = room[layout.groups.of_row[row]];
    if (left == 0) continue;
    --left;
    rows.push_back(row);
  }
  return rows;
}

Trades::Trades(const Layout& layout) : rows_(layout.groups.of_row.size()), members_(layout.groups) {
  std::map<std::size_t, std::vector<std::size_t>> of_size;
  for (std::size_t group = 0; group < layout.groups.count; ++group) {
    of_size[members_[group].size()].push_back(group);
  }
  for (auto& [size, groups] : of_size) by_size_.push_back(std::move(groups));
}

std::vector<std::size_t> Trades::draw(Random& random) const {
  std::vector<std::size_t> order(rows_);
  for (const std::vector<std::size_t>& groups : by_size_) {
    std::vector<std::size_t> partners = groups;
    random.shuffle(partners);
    for (std::size_t i = 0; i < groups.size(); ++i) {
      const auto theirs = members_[partners[i]];
      std::size_t next = random.below(theirs.size());
      for (const columns::Row row : members_[groups[i]]) {
        order[row] = theirs[next];
        if (++next == theirs.size()) next = 0;
      }
    }
  }
  return order;
}

}  // namespace leaklab::dependent
