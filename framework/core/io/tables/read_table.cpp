#include "tables/read_table.hpp"

#include <algorithm>

#include "tables/array.hpp"
#include "tables/collector.hpp"
#include "tables/delimited.hpp"
#include "tables/messages.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

std::vector<Column> load_array(Array& array, const TableOptions& options, const Context& context) {
  for (const std::string& warning : array.warnings) context.warn(warning);
  const ColumnRules rules{.label = array.header.where,
                          .options = options,
                          .has_lines = false,
                          .has_nulls = array.has_nulls};
  Collector collector(array.header, rules, context);
  collector.expect_rows(array.rows, true);
  array.load(collector, options);
  std::vector<Column> columns = collector.finish();
  for (Column& column : columns) column.of_text_file = array.is_text;
  return columns;
}

std::vector<Column> load(const Data& data, TableOptions options, const Context& context) {
  const OpenTable table(data, options.format);
  if (table.array) return load_array(*table.array, options, context);
  options.format = table.format;
  std::vector<Column> columns = load_delimited(*table.bytes, options, context);
  if (!table.format.of_sheet) return columns;
  for (Column& column : columns) {
    for (std::string& text : column.cells.texts) replace_all(text, sheet_line_break, "\n");
  }
  return columns;
}

void move_into(Frame& table, Column& column) {
  table.add(column.name, std::move(column.values), column.type, std::move(column.levels));
}

ColumnList list_of(const Value& names) {
  if (!names.is(Value::Type::list)) throw BadInput("columns must be a list of names");
  ColumnList list;
  for (const Value& name : names.items()) list.push_back(name.text());
  return list;
}

leaklab_status read_for_plugin(const leaklab_context* raw, const char* path,
                               const leaklab_value* settings, const leaklab_builder* const* tables,
                               std::size_t count) noexcept {
  return status_of(raw, [&] {
    need(count > 0, "there is no table to read into");
    Context context(*raw);
    const leaklab_host* host = raw->host;
    const auto* kept = static_cast<const KeptCells*>(
        host == nullptr ? nullptr : host->find(host->self, KeptCells::service));
    TableOptions options =
        table_options_from(settings == nullptr ? Value() : Value::from_raw(*settings));
    options.keeps_cells = kept != nullptr;
    const Data data = host == nullptr ? Data(path) : data_named(path, *host);
    // One column at a time, so that the table is never held twice.
    for (Column& column : load(data, options, context)) {
      if (kept != nullptr) {
        kept->columns[column.name] = {std::move(column.cells), column.is_time, column.of_text_file};
      }
      Frame single;
      move_into(single, column);
      FrameBuilder(*tables[std::min(column.role, count - 1)]).copy(single);
    }
  });
}

}  // namespace

TableOptions table_options_from(const Value& settings) {
  TableOptions options;
  options.format = format_from(settings);
  if (const Value* columns = settings.find("columns")) options.columns = list_of(*columns);
  if (const Value* roles = settings.find("roles")) {
    for (const Value& role : roles->items()) options.roles.push_back(list_of(role));
  }
  if (const Value* counts = settings.find("counts_gaps")) options.counts_gaps = counts->boolean();
  if (const Value* others = settings.find("others")) options.others = others->boolean();
  if (const Value* distinct = settings.find("distinct")) options.distinct = distinct->boolean();
  if (const Value* types = settings.find("types")) {
    if (!types->is(Value::Type::table)) throw BadInput("types must be a table from names to types");
    for (std::size_t i = 0; i < types->keys().size(); ++i) {
      options.types[types->keys()[i]] = types->items()[i].text();
    }
  }
  if (const Value* missing = settings.find("missing")) {
    static const std::map<std::string, Missing> ways{
        {"drop", Missing::drop}, {"keep", Missing::keep}, {"pass", Missing::pass}};
    need(ways.contains(missing->text()), "missing cannot be {}; it may be pass, keep or drop",
         shown(missing->text()));
    options.missing = ways.at(missing->text());
  }
  return options;
}

Frame read_table(const Data& data, const TableOptions& options, Context& context) {
  Frame table;
  for (Column& column : load(data, options, context)) move_into(table, column);
  return table;
}

std::vector<Frame> read_roles(const Data& data, const TableOptions& options, Context& context) {
  std::vector<Frame> tables(options.roles.size() + 1);
  for (Column& column : load(data, options, context)) move_into(tables.at(column.role), column);
  return tables;
}

Data data_named(const std::string& path, const leaklab_host& host) {
  const void* lent = host.find(host.self, ("leaklab.table:" + path).c_str());
  return lent == nullptr ? Data(path) : *static_cast<const Data*>(lent);
}

const leaklab_table_reader* reader_service() {
  static constexpr leaklab_table_reader service{
      sizeof(leaklab_table_reader),
      [](const leaklab_context* raw, const char* path, const leaklab_value* options,
         const leaklab_builder* table) { return read_for_plugin(raw, path, options, &table, 1); },
      &read_for_plugin};
  return &service;
}

}  // namespace leaklab::tables
