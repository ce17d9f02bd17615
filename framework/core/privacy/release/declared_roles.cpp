#include "release/declared_roles.hpp"

#include <numeric>
#include <set>

#include "tables/patterns.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

DeclaredRoles::Names names_under(const Value& settings, const char* key) {
  DeclaredRoles::Names names;
  if (const Value* list = settings.find(key)) {
    for (const Value& name : list->items()) names.push_back(name.text());
  }
  return names;
}

}  // namespace

DeclaredRoles::DeclaredRoles(const Value& source, Names declared)
    : listed_(source.find("data") != nullptr),
      secret_(names_under(source, "secret")),
      target_(names_under(source, "target")),
      listed_data_(names_under(source, "data")),
      options_{{}, tables::format_from(source)} {
  need(!secret_.empty(), "secret must name at least one column");
  need(!listed_ || !listed_data_.empty(), "data must name at least one column");
  // Like the target, the group's column is never read, unless it is listed among the data.
  if (const Value* group = source.find("group")) {
    const auto lists = [&](const Names& role) {
      return std::ranges::count(role, group->text()) > 0;
    };
    if (!lists(secret_) && !lists(target_) && !lists(listed_data_))
      target_.push_back(group->text());
  }
  // A name that the mechanism declares is a column's, whatever it looks like.
  const auto is_pattern = [&](const std::string& item) {
    return tables::looks_like_pattern(item) && std::ranges::count(declared, item) == 0;
  };
  for (const Names* role : {&secret_, &target_, &listed_data_}) {
    has_patterns_ = has_patterns_ || std::ranges::any_of(*role, is_pattern);
  }
  data_ = settled() ? listed_data_ : declared;
  // Only names that were typed in full can show that a line is the header.
  for (const Names* role : {&secret_, &target_, &data_}) {
    std::ranges::remove_copy_if(*role, std::back_inserter(options_.columns), is_pattern);
  }
  options_.every_row = true;
  options_.others = !settled();
}

std::vector<std::size_t> DeclaredRoles::find(const tables::RowStream& rows) {
  Names names = options_.columns;
  std::set<std::size_t> taken;
  for (std::size_t i = 0; i < names.size(); ++i) {
    need(taken.insert(rows.position(i)).second,
         "column \"{}\" is named twice; a column has one role", names[i]);
  }
  const std::size_t first = has_patterns_ ? 0 : names.size() - data_.size();
  std::ranges::copy(rows.other_columns(), std::back_inserter(names));
  std::vector<std::size_t> selected(names.size() - first);
  std::iota(selected.begin(), selected.end(), first);
  if (settled()) return selected;
  std::ranges::sort(selected, {}, [&](std::size_t column) { return rows.position(column); });
  if (has_patterns_) selected = by_patterns(names, selected);
  need(!selected.empty(), "no column is left to be the data");
  data_.clear();
  for (const std::size_t column : selected) data_.push_back(names[column]);
  return selected;
}

std::vector<std::size_t> DeclaredRoles::by_patterns(const Names& names,
                                                    std::span<const std::size_t> in_order) {
  Names header;
  for (const std::size_t column : in_order) header.push_back(names[column]);
  std::vector<tables::ColumnChoice> chosen;
  try {
    chosen = tables::ColumnFinder(header).choose({secret_, target_, listed_data_});
  } catch (const BadInput&) {
    throw BadInput(
        R"(an item of "secret", "target" or "data" finds no column of its own in the header, whose text is not shown)");
  }
  secret_.clear();
  std::vector<bool> has_role(header.size());
  std::vector<std::size_t> data;
  for (const tables::ColumnChoice& choice : chosen) {
    need(!has_role[choice.column], "column \"{}\" is named twice; a column has one role",
         choice.name);
    has_role[choice.column] = true;
    if (choice.role == 0) secret_.push_back(choice.name);
    if (choice.role == 2) data.push_back(in_order[choice.column]);
  }
  for (std::size_t i = 0; !listed_ && i < header.size(); ++i) {
    if (!has_role[i]) data.push_back(in_order[i]);
  }
  return data;
}

}  // namespace leaklab::host
