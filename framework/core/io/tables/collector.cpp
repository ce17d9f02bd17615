#include "tables/collector.hpp"

#include <fmt/format.h>

#include <map>

#include "data/columns.hpp"
#include "system/surroundings.hpp"
#include "tables/messages.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

Wanted wanted_type(const std::string& column, const std::string& type) {
  if (type == "continuous") return Wanted::continuous;
  if (type == "integer") return Wanted::integer;
  if (type == "categorical") return Wanted::categorical;
  if (type == "time") return Wanted::time;
  throw BadInput(
      fmt::format("the type of {} cannot be {}; it may be continuous, integer, categorical or time",
                  shown(column), shown(type)));
}

std::vector<Header::Choice> select_columns(const Header& header, const TableOptions& options) {
  const std::vector<ColumnList> roles =
      options.roles.empty() ? std::vector<ColumnList>{options.columns} : options.roles;
  std::vector<Header::Choice> chosen = header.choose(roles);
  std::vector<bool> named(header.names.size());
  for (const Header::Choice& choice : chosen) {
    if (named[choice.column] && options.distinct) {
      throw BadInput(fmt::format("{}: column {} is named twice; a column has one role",
                                 header.where, shown(header.names[choice.column])));
    }
    named[choice.column] = true;
  }
  if (!options.others && !chosen.empty()) return chosen;
  header.require_distinct_names();
  for (const std::size_t column : header.ordinary) {
    if (!named[column]) chosen.push_back({column, header.names[column], roles.size()});
  }
  if (chosen.empty()) throw BadInput(header.where + ": it has no columns");
  return chosen;
}

std::map<std::string, std::string> types_for(const Header& header, const TableOptions& options) {
  std::map<std::string, std::string> types = options.types;
  if (!options.spare_types) return types;
  std::erase_if(types, [&](const auto& entry) {
    try {
      return header.assign({entry}).empty();
    } catch (const BadInput&) {
      return true;
    }
  });
  return types;
}

}  // namespace

std::size_t table_memory() { return host::usable_memory() / 2; }

Collector::Collector(const Header& header, const ColumnRules& rules, const Context& context)
    : rules_(rules),
      context_(&context),
      // Whoever uses the table needs a copy of it at least.
      memory_(rules.options.memory_limit ? *rules.options.memory_limit : table_memory()),
      chosen_(select_columns(header, rules.options)) {
  const TableOptions& options = rules.options;
  std::map<std::size_t, Wanted> types;
  for (const std::size_t column : header.categorical) types[column] = Wanted::categorical;
  for (const auto& [name, type] : options.types) wanted_type(name, type);
  for (const auto& [column, type] : header.assign(types_for(header, options))) {
    types[column] = wanted_type(header.names[column], type);
  }
  readers_.reserve(chosen_.size());
  for (const Header::Choice& choice : chosen_) {
    selected_.push_back(choice.column);
    readers_.emplace_back(choice.name, types[choice.column], rules_);
  }
  if (options.keeps_cells) cells_.resize(chosen_.size(), {.type = Data::Type::text});
}

void Collector::keep(std::size_t index, std::string_view text) {
  kept_bytes_ += sizeof(std::string) + text.size();
  cells_[index].texts.push_back(to_utf8(text));
}

void Collector::keep(std::size_t index, const Data::Column& block) {
  kept_bytes_ += sizeof(double) * (block.numbers.size() + block.wholes.size());
  for (const std::string& text : block.texts) kept_bytes_ += sizeof(std::string) + text.size();
  host::append_rows(cells_[index], block);
}

void Collector::refuse_size(std::size_t rows, double bytes) const {
  throw BadInput(fmt::format(
      "{}: about {} of {} need {:.0f} MiB, over the limit of {} MiB (half the memory at hand); "
      "name fewer columns, or use a sample of the rows",
      rules_.label, counted(rows, "row"), counted(readers_.size(), "column"), bytes / mebibyte,
      memory_ / mebibyte));
}

void Collector::expect_rows(std::size_t rows, bool exactly) {
  const double bytes =
      static_cast<double>(rows) * static_cast<double>(sizeof(double) * readers_.size());
  if (bytes > static_cast<double>(memory_)) refuse_size(rows, bytes);
  // Pages that stay untouched cost nothing, and an estimate that falls short costs a copy.
  for (ColumnReader& reader : readers_) {
    exactly ? reader.reserve_exactly(rows) : reader.reserve(rows + (rows / 8));
  }
}

void Collector::check(std::size_t rows) const {
  context_->stop_if_cancelled();
  std::size_t bytes = kept_bytes_;
  for (const ColumnReader& reader : readers_) bytes += reader.bytes();
  if (bytes > memory_) refuse_size(rows, static_cast<double>(bytes));
}

std::vector<Column> Collector::finish() {
  std::vector<Column> columns;
  columns.reserve(readers_.size());
  for (std::size_t i = 0; i < readers_.size(); ++i) {
    context_->stop_if_cancelled();
    Column& column = columns.emplace_back(ColumnReader(std::move(readers_[i])).finish(*context_));
    column.role = chosen_[i].role;
    column.of_text_file = rules_.has_lines;
    if (!cells_.empty()) column.cells = std::move(cells_[i]);
  }
  const Missing missing = rules_.options.missing;
  if (missing == Missing::outcome) return columns;
  need(!columns.front().values.empty(), "{}: it has no rows of data", rules_.label);
  warn_of_sentinels(columns, rules_.label, *context_);
  if (missing != Missing::pass) drop_incomplete_rows(columns, rules_.label, *context_);
  for (const Column& column : columns) warn_of_oddities(column, rules_.label, *context_);
  return columns;
}

}  // namespace leaklab::tables
