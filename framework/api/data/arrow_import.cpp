// A table in memory from Arrow's record batches.
#include <leaklab/data.hpp>
#include <leaklab/evidence.hpp>

#include <deque>

#include "data/arrow_cells.hpp"

namespace leaklab {
namespace {

using Batches = std::vector<const ArrowArray*>;

void require_table(const ArrowSchema& schema) {
  host::require_arrow(schema.release != nullptr, "has been released");
  host::require_arrow(std::string_view(schema.format) == "+s",
                      "is no table; give a struct of columns");
}

std::size_t list_length(const ArrowSchema& table, const Batches& batches, std::size_t field) {
  if (!host::is_list(*table.children[field])) return 0;
  for (const ArrowArray* batch : batches) {
    if (const auto length = host::first_length(table, *batch, field)) return *length;
  }
  return host::fixed_length(*table.children[field]).value_or(0);
}

std::vector<Data::Column> import_field(const ArrowSchema& table, const Batches& batches,
                                       std::size_t field) {
  const ArrowSchema& schema = *table.children[field];
  const bool named = schema.name != nullptr && *schema.name != '\0';
  const std::string name = named ? schema.name : std::to_string(field + 1);
  const auto unreadable = [&] {
    std::vector<Data::Column> one{{name, Data::Type::foreign}};
    for (const ArrowArray* batch : batches) {
      one[0].numbers.insert(one[0].numbers.end(), static_cast<std::size_t>(batch->length), unknown);
    }
    return one;
  };
  auto columns = host::columns_of(schema, name, list_length(table, batches, field));
  if (columns.front().type == Data::Type::foreign) return unreadable();
  host::ArrowCells cells;
  for (const ArrowArray* batch : batches) {
    const auto rows = static_cast<std::size_t>(batch->length);
    for (Data::Column& column : columns) {
      if (!cells.find(table, *batch, field, column.storage, 0, rows)) return unreadable();
      cells.extend_order(column.storage);
      cells.append_to(column);
    }
  }
  return columns;
}

Data import_table(const ArrowSchema& table, const Batches& batches) {
  Data data;
  for (std::size_t field = 0; field < static_cast<std::size_t>(table.n_children); ++field) {
    for (Data::Column& column : import_field(table, batches, field)) data.add(std::move(column));
  }
  return data;
}

}  // namespace

Data Data::from_arrow(ArrowSchema* schema, ArrowArray* array) {
  const host::ArrowGuard<ArrowSchema> owned_schema(schema);
  const host::ArrowGuard<ArrowArray> owned_array(array);
  host::require_arrow(schema != nullptr && array != nullptr, "is a null pointer");
  require_table(*schema);
  host::require_arrow(array->release != nullptr, "has been released");
  return import_table(*schema, {array});
}

Data Data::from_arrow(ArrowArrayStream* stream) {
  const host::ArrowGuard<ArrowArrayStream> owned_stream(stream);
  host::require_arrow(stream != nullptr && stream->release != nullptr, "has been released");
  host::HeldArrow<ArrowSchema> schema;
  host::schema_of(*stream, schema);
  require_table(schema);
  // Only all of them tell how many columns a list is.
  std::deque<host::HeldArrow<ArrowArray>> held;
  Batches batches;
  while (true) {
    host::next_batch(*stream, held.emplace_back());
    if (held.back().release == nullptr) return import_table(schema, batches);
    batches.push_back(&held.back());
  }
}

}  // namespace leaklab
