#include "tables/read_table.hpp"

#include <algorithm>

#include "tables/array.hpp"
#include "tables/collector.hpp"
#include "tables/delimited.hpp"
#include "tables/messages.hpp"

namespace leaklab::tables {
namespace {

void add_block(ColumnReader& reader, const Block& block, std::size_t first_row) {
  const bool is_date = block.type == Data::Type::time;
  std::size_t row = first_row;
  for (const double number : block.numbers) reader.add_number(number, is_date, ++row);
  for (const std::string& text : block.texts) reader.add_text(text, ++row);
}

std::vector<Column> load_array(Array& array, const TableOptions& options, const Context& context) {
  const ColumnRules rules{.label = array.header.where, .options = options, .has_lines = false};
  Collector collector(array.header, rules, context);
  collector.expect_rows(array.rows);
  for (std::size_t first = 0; first < array.rows; first += array.block_rows()) {
    const std::size_t count = std::min(array.block_rows(), array.rows - first);
    const std::vector<Block> blocks = array.read(collector.selected(), first, count);
    for (std::size_t i = 0; i < blocks.size(); ++i)
      add_block(collector.reader(i), blocks[i], first);
    collector.check(first + count);
  }
  return collector.finish();
}

std::vector<Column> load(const Data& data, const TableOptions& options, const Context& context) {
  OpenTable table(data, options.format);
  return table.array ? load_array(*table.array, options, context)
                     : load_delimited(*table.bytes, options, context);
}

void move_into(Frame& table, Column& column) {
  table.add(column.name, std::move(column.values), column.type, std::move(column.levels));
}

leaklab_status read_for_plugin(const leaklab_context* raw, const char* path,
                               const leaklab_value* options,
                               const leaklab_builder* table) noexcept {
  return status_of(raw, [&] {
    Context context(*raw);
    const Value settings = options == nullptr ? Value() : Value::from_raw(*options);
    const Data data = raw->host == nullptr ? Data(path) : data_named(path, *raw->host);
    // One column at a time, so that the table is never held twice.
    for (Column& column : load(data, table_options_from(settings), context)) {
      Frame single;
      move_into(single, column);
      FrameBuilder(*table).copy(single);
    }
  });
}

}  // namespace

TableOptions table_options_from(const Value& settings) {
  TableOptions options;
  options.format = format_from(settings);
  if (const Value* columns = settings.find("columns")) {
    if (!columns->is(Value::Type::list)) throw BadInput("columns must be a list of names");
    for (const Value& name : columns->items()) options.columns.push_back(name.text());
  }
  if (const Value* others = settings.find("others")) options.others = others->boolean();
  if (const Value* distinct = settings.find("distinct")) options.distinct = distinct->boolean();
  if (const Value* types = settings.find("types")) {
    if (!types->is(Value::Type::table)) throw BadInput("types must be a table from names to types");
    for (std::size_t i = 0; i < types->keys().size(); ++i) {
      options.types[types->keys()[i]] = types->items()[i].text();
    }
  }
  if (const Value* missing = settings.find("missing")) {
    need(missing->text() == "drop" || missing->text() == "keep",
         "missing cannot be " + shown(missing->text()) + "; it may be drop or keep");
    options.missing = missing->text() == "keep" ? Missing::keep : Missing::drop;
  }
  return options;
}

Frame read_table(const Data& data, const TableOptions& options, Context& context) {
  Frame table;
  for (Column& column : load(data, options, context)) move_into(table, column);
  return table;
}

Data data_named(const std::string& path, const leaklab_host& host) {
  const void* lent = host.find(host.self, ("leaklab.table:" + path).c_str());
  return lent == nullptr ? Data(path) : *static_cast<const Data*>(lent);
}

const leaklab_table_reader* reader_service() {
  static constexpr leaklab_table_reader service{sizeof(leaklab_table_reader), &read_for_plugin};
  return &service;
}

}  // namespace leaklab::tables
