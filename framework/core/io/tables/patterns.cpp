#include "tables/patterns.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "tables/messages.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

ColumnFinder::Columns run_of(std::size_t first, std::size_t count) {
  ColumnFinder::Columns columns(count);
  std::iota(columns.begin(), columns.end(), first);
  return columns;
}

// What a command line makes of a name with commas, folded.
ColumnFinder::Names pieces_of(std::string_view name) {
  ColumnFinder::Names pieces;
  for (std::size_t start = 0; start < name.size();) {
    const std::size_t end = std::min(name.find(',', start), name.size());
    const std::string piece = folded(name.substr(start, end - start));
    if (!piece.empty()) pieces.push_back(piece);
    start = end + 1;
  }
  return pieces;
}

// Only the star is special: names often hold brackets and question marks.
std::string as_glob(std::string pattern) {
  for (const std::string special : {"\\", "?", "["}) replace_all(pattern, special, "\\" + special);
  return pattern;
}

}  // namespace

bool looks_like_pattern(std::string_view item) {
  return item.starts_with('!') || item.find('*') != item.npos || item.find("..") != item.npos;
}

ColumnFinder::ColumnFinder(const Names& names)
    : ColumnFinder(names, run_of(0, names.size()), {}, "") {}

ColumnFinder::ColumnFinder(Names names, const Columns& ordinary, const Lists& lists,
                           std::string advice)
    : names_(std::move(names)), ordinary_(names_.size()), advice_(std::move(advice)) {
  for (const std::size_t column : ordinary) ordinary_[column] = true;
  for (std::size_t column = 0; column < names_.size(); ++column) {
    const std::string& name = names_[column];
    by_name_[name].push_back(column);
    by_folded_[folded_.emplace_back(folded(name))].push_back(column);
    if (name.find(',') != std::string::npos) by_pieces_.emplace(pieces_of(name), name);
  }
  for (const auto& [name, parts] : lists) lists_[folded(name)] = run_of(parts.first, parts.second);
}

void ColumnFinder::require_one(const Columns& same) const {
  if (same.size() == 1) return;
  throw BadInput(fmt::format("columns {} and {} are both named {}; rename one", same[0] + 1,
                             same[1] + 1, shown(names_[same[0]])));
}

// The exact name, or else a list's, or else the one that differs only in case.
ColumnFinder::Columns ColumnFinder::named(const std::string& name) const {
  auto found = by_name_.find(tidy(name));
  if (found == by_name_.end()) {
    if (const auto list = lists_.find(folded(name)); list != lists_.end()) return list->second;
    found = by_folded_.find(folded(name));
    if (found == by_folded_.end()) return {};
  }
  require_one(found->second);
  return found->second;
}

// Names from R hold dots of their own, so each pair of dots is tried.
ColumnFinder::Columns ColumnFinder::in_range(const std::string& range) const {
  for (auto dots = range.find(".."); dots != range.npos; dots = range.find("..", dots + 1)) {
    const Columns from = named(range.substr(0, dots));
    const Columns to = named(range.substr(dots + 2));
    if (from.empty() || to.empty()) continue;
    need(from.front() <= to.back(), "the range {} runs backwards: {} comes first in the table",
         shown(range), shown(names_[to.back()]));
    Columns columns = run_of(from.front(), to.back() - from.front() + 1);
    std::erase_if(columns, [&](std::size_t column) {
      return !ordinary_[column] && column != from.front() && column != to.back();
    });
    return columns;
  }
  return {};
}

// In its own letter case, or else in any, as with a name.
ColumnFinder::Columns ColumnFinder::matching(const std::string& pattern) const {
  const auto among = [&](const Names& names, const std::string& glob) {
    Columns columns;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (ordinary_[i] && fnmatch(glob.c_str(), names[i].c_str(), 0) == 0) columns.push_back(i);
    }
    return columns;
  };
  const Columns exact = among(names_, as_glob(tidy(pattern)));
  return exact.empty() ? among(folded_, as_glob(folded(pattern))) : exact;
}

ColumnFinder::Item ColumnFinder::item_of(const std::string& text) const {
  Item item{text, named(text)};
  item.named = !item.columns.empty();
  if (item.named) return item;
  item.excludes = text.size() > 1 && text.starts_with('!');
  std::string sought = text.substr(item.excludes ? 1 : 0);
  item.columns = named(sought);
  if (item.columns.empty()) item.columns = in_range(sought);
  const bool starred = sought.find('*') != std::string::npos;
  if (item.columns.empty() && starred) item.columns = matching(sought);
  if (!item.columns.empty()) return item;
  need(!starred, "no column matches {}; the columns are {}{}", shown(sought), listed(names_),
       advice_);
  if (const std::size_t dots = sought.find(".."); dots != std::string::npos) {
    const std::string from = sought.substr(0, dots);
    const std::string to = sought.substr(dots + 2);
    if (named(from).empty() != named(to).empty() && !from.empty() && !to.empty()) {
      sought = named(from).empty() ? from : to;
    }
  }
  const auto near = host::nearest(tidy(sought), names_);
  throw BadInput(fmt::format("there is no column {}; {} {}{}", shown(sought),
                             near ? "the nearest is " + shown(*near) + ", of" : "the columns are",
                             listed(names_), advice_));
}

ColumnFinder::Names ColumnFinder::rejoined(const Names& pieces) const {
  if (by_pieces_.empty()) return pieces;
  Names items;
  for (std::size_t first = 0; first < pieces.size();) {
    std::string item = pieces[first];
    const std::string sign = item.starts_with('!') && named(item).empty() ? "!" : "";
    Names run;
    std::size_t end = first + 1;
    bool all_named = true;
    for (std::size_t next = first; next < pieces.size(); ++next) {
      const std::string piece = pieces[next].substr(next == first ? sign.size() : 0);
      run.push_back(folded(piece));
      all_named = all_named && by_folded_.contains(run.back());
      const auto found = by_pieces_.lower_bound(run);
      if (found == by_pieces_.end() || std::ranges::mismatch(run, found->first).in1 != run.end()) {
        break;
      }
      if (found->first != run || next == first || all_named) continue;
      item = sign + found->second;
      end = next + 1;
    }
    items.push_back(item);
    first = end;
  }
  return items;
}

// The items that ask for columns, without what the others exclude.
std::vector<ColumnFinder::Item> ColumnFinder::items_of(const Names& list) const {
  std::vector<Item> items;
  std::vector<bool> excluded(names_.size());
  for (const std::string& text : rejoined(list)) {
    Item item = item_of(text);
    for (const std::size_t column : item.columns)
      excluded[column] = excluded[column] || item.excludes;
    if (!item.excludes) items.push_back(std::move(item));
  }
  if (items.empty() && !list.empty()) items.push_back({host::joined(list, ","), matching("*")});
  for (Item& item : items) {
    std::erase_if(item.columns, [&](std::size_t column) { return excluded[column]; });
    if (item.columns.empty()) throw BadInput(shown(host::joined(list, ",")) + " leaves no column");
  }
  return items;
}

std::vector<ColumnChoice> ColumnFinder::choose(const std::vector<Names>& roles) const {
  const std::size_t nobody = roles.size();
  std::vector<std::size_t> owner(names_.size(), nobody);
  std::vector<std::vector<Item>> lists;
  for (const Names& role : roles) {
    for (const Item& item : lists.emplace_back(items_of(role))) {
      for (const std::size_t column : item.named ? item.columns : Columns()) {
        owner[column] = lists.size() - 1;
      }
    }
  }
  std::vector<ColumnChoice> chosen;
  for (std::size_t role = 0; role < roles.size(); ++role) {
    for (const Item& item : lists[role]) {
      bool has_any = item.named;
      for (const std::size_t column : item.columns) {
        if (item.named || owner[column] == nobody) {
          require_one(by_name_.at(names_[column]));
          const bool spelled = item.named && folded(item.text) == folded_[column];
          chosen.push_back({column, spelled ? item.text : names_[column], role});
          owner[column] = role;
        }
        has_any = has_any || owner[column] == role;
      }
      need(has_any, "{} matches only columns that have another role", shown(item.text));
    }
  }
  return chosen;
}

std::map<std::size_t, std::string> ColumnFinder::assign(
    const std::map<std::string, std::string>& values) const {
  std::vector<Item> items;
  items.reserve(values.size());
  for (const auto& entry : values) {
    items.push_back(std::move(items_of({entry.first}).front()));
  }
  std::ranges::stable_sort(
      items, {}, [](const Item& item) { return std::pair(item.columns.size(), !item.named); });
  std::map<std::size_t, const Item*> winners;
  for (const Item& item : items) {
    std::set<const Item*> rivals;
    for (const std::size_t column : item.columns) {
      const auto [winner, is_new] = winners.emplace(column, &item);
      const Item& rival = *winner->second;
      if (item.named && !rival.named) winner->second = &item;
      if (is_new || item.named || rival.named || !rivals.insert(&rival).second) continue;
      const bool narrower =
          rival.columns != item.columns && std::ranges::includes(item.columns, rival.columns);
      need(narrower || values.at(rival.text) == values.at(item.text),
           "both {} and {} match column {}, and they disagree; name it by itself",
           shown(rival.text), shown(item.text), shown(names_[column]));
    }
  }
  std::map<std::size_t, std::string> assigned;
  for (const auto& [column, item] : winners) assigned[column] = values.at(item->text);
  return assigned;
}

}  // namespace leaklab::tables
