#include "tables/collector.hpp"

#include <fmt/format.h>

#include <map>

#include "system/surroundings.hpp"
#include "tables/messages.hpp"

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

std::vector<std::size_t> select_columns(const Header& header, const TableOptions& options) {
  std::vector<std::size_t> selected;
  std::vector<bool> named(header.names.size());
  for (const std::string& name : options.columns) {
    const std::size_t column = header.find(name);
    if (named[column] && options.distinct) {
      throw BadInput(fmt::format("{}: column {} is named twice; a column has one role",
                                 header.where, shown(header.names[column])));
    }
    named[column] = true;
    selected.push_back(column);
  }
  if (!options.others && !selected.empty()) return selected;
  header.require_distinct_names();
  for (const std::size_t column : header.ordinary) {
    if (!named[column]) selected.push_back(column);
  }
  if (selected.empty()) throw BadInput(header.where + ": it has no columns");
  return selected;
}

}  // namespace

std::size_t table_memory() { return host::usable_memory() / 2; }

Collector::Collector(const Header& header, const ColumnRules& rules, const Context& context)
    : rules_(rules),
      context_(&context),
      // Whoever uses the table needs a copy of it at least.
      memory_(rules.options.memory_limit ? *rules.options.memory_limit : table_memory()),
      selected_(select_columns(header, rules.options)) {
  const TableOptions& options = rules.options;
  std::map<std::size_t, Wanted> types;
  for (const std::size_t column : header.categorical) types[column] = Wanted::categorical;
  for (const auto& [name, type] : options.types) types[header.find(name)] = wanted_type(name, type);
  readers_.reserve(selected_.size());
  for (std::size_t i = 0; i < selected_.size(); ++i) {
    const std::size_t column = selected_[i];
    const std::string& name =
        i < options.columns.size() ? options.columns[i] : header.names[column];
    readers_.emplace_back(name, types[column], rules_);
  }
}

void Collector::refuse_size(std::size_t rows, double bytes) const {
  throw BadInput(fmt::format(
      "{}: about {} of {} need {:.0f} MiB, over the limit of {} MiB (half the memory at hand); "
      "name fewer columns, or use a sample of the rows",
      rules_.label, counted(rows, "row"), counted(readers_.size(), "column"), bytes / mebibyte,
      memory_ / mebibyte));
}

void Collector::expect_rows(std::size_t rows) {
  const double bytes =
      static_cast<double>(rows) * static_cast<double>(sizeof(double) * readers_.size());
  if (bytes > static_cast<double>(memory_)) refuse_size(rows, bytes);
  // Pages that stay untouched cost nothing, and an estimate that falls short costs a copy.
  for (ColumnReader& reader : readers_) reader.reserve(rows + (rows / 8));
}

void Collector::check(std::size_t rows) const {
  context_->stop_if_cancelled();
  std::size_t bytes = 0;
  for (const ColumnReader& reader : readers_) bytes += reader.bytes();
  if (bytes > memory_) refuse_size(rows, static_cast<double>(bytes));
}

std::vector<Column> Collector::finish() {
  std::vector<Column> columns;
  columns.reserve(readers_.size());
  for (ColumnReader& reader : readers_) {
    context_->stop_if_cancelled();
    columns.push_back(ColumnReader(std::move(reader)).finish(*context_));
  }
  if (rules_.options.missing == Missing::outcome) return columns;
  drop_incomplete_rows(columns, rules_.label, *context_);
  for (const Column& column : columns) warn_of_oddities(column, rules_.label, *context_);
  return columns;
}

}  // namespace leaklab::tables
