// Tables through the Arrow C data interface:
// https://arrow.apache.org/docs/format/CDataInterface.html
#include <leaklab/data.hpp>
#include <leaklab/error.hpp>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <system_error>
#include <tuple>
#include <utility>

#include "data/columns.hpp"

namespace leaklab {
namespace {

static_assert(std::endian::native == std::endian::little, "the low bytes are taken to come first");

struct ArrowType {
  const char* format;  // how it starts; a timestamp, which counts in UTC, goes on to name a zone
  Data::Type type;
  std::size_t bytes;  // of a value, or of a text's offset or view
  std::int64_t ticks_a_day = 1;
};

// A column is exported as the first that has its type.
constexpr auto arrow_types = [] {
  using enum Data::Type;
  constexpr std::int64_t seconds = 86'400;
  return std::to_array<ArrowType>({{"g", float64, 8},
                                   {"f", float32, 4},
                                   {"e", float16, 2},
                                   {"l", int64, 8},
                                   {"i", int64, 4},
                                   {"s", int64, 2},
                                   {"c", int64, 1},
                                   {"L", uint64, 8},
                                   {"I", uint64, 4},
                                   {"S", uint64, 2},
                                   {"C", uint64, 1},
                                   {"U", text, 8},
                                   {"u", text, 4},
                                   {"vu", text, 16},
                                   {"b", text, 0},
                                   {"n", text, 0},
                                   {"tdD", Data::Type::time, 4},
                                   {"tss:", Data::Type::time, 8, seconds},
                                   {"tsm:", Data::Type::time, 8, seconds * 1'000},
                                   {"tdm", Data::Type::time, 8, seconds * 1'000},
                                   {"tsu:", Data::Type::time, 8, seconds * 1'000'000},
                                   {"tsn:", Data::Type::time, 8, seconds * 1'000'000'000}});
}();

ArrowType type_in(const ArrowSchema& schema) {
  for (const ArrowType& known : arrow_types) {
    if (std::string_view(schema.format).starts_with(known.format)) return known;
  }
  return {"n", Data::Type::foreign, 0};
}

const ArrowType* exported_type(const Data::Column& column) {
  Data::Type type = column.has_wholes() ? column.type : Data::Type::float64;
  if (column.has_texts()) type = Data::Type::text;
  const auto* found = std::ranges::find_if(arrow_types, [&](const ArrowType& known) {
    return known.type == type && known.ticks_a_day == column.ticks_a_day;
  });
  return found == arrow_types.end() ? nullptr : found;
}

template <class Struct>
struct Release {
  void operator()(Struct* held) const {
    if (held->release != nullptr) held->release(held);
  }
};

template <class Struct>
using Owned = std::unique_ptr<Struct, Release<Struct>>;

void require_arrow(bool holds, const char* fault) {
  if (!holds) throw BadInput(std::string("the Arrow data ") + fault);
}

const char* buffer_of(const ArrowArray& array, std::uint64_t number) {
  return static_cast<const char*>(array.buffers[number]);
}

std::uint64_t item_at(const char* items, std::size_t slot, std::size_t bytes) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, items + (slot * bytes), bytes);
  return bits;
}

bool bit_at(const char* bits, std::size_t slot) {
  return ((item_at(bits, slot / 8, 1) >> (slot % 8)) & 1U) != 0;
}

bool is_null(const ArrowArray& array, std::size_t slot) {
  return array.null_count != 0 && array.buffers[0] != nullptr && !bit_at(buffer_of(array, 0), slot);
}

std::string_view text_at(const ArrowType& type, const ArrowArray& array, std::size_t slot) {
  const char* items = buffer_of(array, 1);
  if (*type.format == 'b') return bit_at(items, slot) ? "true" : "false";
  if (*type.format != 'v') {
    const std::uint64_t start = item_at(items, slot, type.bytes);
    return {buffer_of(array, 2) + start, item_at(items, slot + 1, type.bytes) - start};
  }
  // A view is four words: a length, then a short text itself, or a prefix, a buffer and an offset.
  const char* view = items + (slot * type.bytes);
  const std::uint64_t length = item_at(view, 0, 4);
  if (length <= 12) return {view + 4, length};
  return {buffer_of(array, 2 + item_at(view, 2, 4)) + item_at(view, 3, 4), length};
}

void append_field(Data::Column& column, const ArrowSchema& field, const ArrowArray& array,
                  const ArrowArray& batch) {
  require_arrow(array.length >= batch.offset + batch.length &&
                    (array.dictionary == nullptr) == (field.dictionary == nullptr),
                "has a column that does not fit its table");
  const bool coded = field.dictionary != nullptr;
  const std::size_t code_bytes = type_in(field).bytes;
  const ArrowType type = type_in(coded ? *field.dictionary : field);
  const ArrowArray& values = coded ? *array.dictionary : array;
  for (std::int64_t row = batch.offset; row < batch.offset + batch.length; ++row) {
    auto slot = static_cast<std::size_t>(row + array.offset);
    const bool absent = column.type == Data::Type::foreign ||
                        is_null(batch, static_cast<std::size_t>(row)) ||
                        (coded && is_null(array, slot));
    if (coded && !absent) {
      const std::uint64_t code = item_at(buffer_of(array, 1), slot, code_bytes);
      require_arrow(std::cmp_less(code, values.length), "has an index beyond its dictionary");
      slot = code + static_cast<std::size_t>(values.offset);
    }
    if (absent || *type.format == 'n' || is_null(values, slot)) {
      host::append_missing(column);
    } else if (column.has_texts()) {
      column.texts.emplace_back(text_at(type, values, slot));
    } else {
      host::append_bits(column, item_at(buffer_of(values, 1), slot, type.bytes), type.bytes);
    }
  }
}

std::vector<Data::Column> columns_in(const ArrowSchema& schema) {
  require_arrow(schema.release != nullptr, "has been released");
  require_arrow(std::string_view(schema.format) == "+s", "is no table; give a struct of columns");
  std::vector<Data::Column> columns;
  for (const ArrowSchema* field : std::span(schema.children, schema.n_children)) {
    const ArrowSchema* entries = field->dictionary;
    const ArrowType type = type_in(entries == nullptr ? *field : *entries);
    const bool named = field->name != nullptr && *field->name != '\0';
    Data::Column& column = columns.emplace_back();
    column.name = named ? field->name : std::to_string(columns.size());
    column.type = type.type;
    column.ticks_a_day = type.ticks_a_day;
    if (entries != nullptr && column.has_texts()) column.type = Data::Type::category;
    if (entries != nullptr && entries->dictionary != nullptr) column.type = Data::Type::foreign;
  }
  return columns;
}

void append_batch(std::vector<Data::Column>& columns, const ArrowSchema& schema,
                  const ArrowArray& batch) {
  require_arrow(batch.release != nullptr, "has been released");
  require_arrow(batch.n_children == schema.n_children, "does not have the columns of its schema");
  for (std::size_t i = 0; i < columns.size(); ++i) {
    append_field(columns[i], *schema.children[i], *batch.children[i], batch);
  }
}

// What an exported schema or array points to. A consumer may move a child out, so each has its own.
template <class Struct>
struct Exported {
  std::string name;
  std::array<std::vector<char>, 3> buffers;
  std::array<const void*, 3> addresses{};
  std::vector<Struct> children;
  std::vector<Struct*> links;

  static Exported& own(Struct& owner, std::size_t child_count) {
    auto* held = new Exported();
    owner.private_data = held;
    owner.release = [](Struct* released) {
      const std::unique_ptr<Exported> gone(static_cast<Exported*>(released->private_data));
      std::ranges::for_each(gone->links, Release<Struct>());
      released->release = nullptr;
    };
    held->children.resize(child_count);
    for (Struct& child : held->children) held->links.push_back(&child);
    owner.children = held->links.data();
    owner.n_children = std::ssize(held->links);
    return *held;
  }
};

void export_column(const Data::Column& column, ArrowSchema& schema, ArrowArray& array) {
  const ArrowType& type = *exported_type(column);
  schema.format = type.format;
  schema.name = (Exported<ArrowSchema>::own(schema, 0).name = column.name).c_str();
  schema.flags = ARROW_FLAG_NULLABLE;

  auto& held = Exported<ArrowArray>::own(array, 0);
  auto& [valid, items, letters] = held.buffers;
  valid.resize((column.rows() + 7) / 8);
  items.resize((column.rows() + 1) * type.bytes);
  letters.reserve(1);  // some consumers want an address for no text too
  for (std::size_t row = 0; row < column.rows(); ++row) {
    std::uint64_t bits = 0;
    if (column.has_texts()) {
      letters.insert(letters.end(), column.texts[row].begin(), column.texts[row].end());
      bits = letters.size();
    } else {
      bits = column.has_wholes() ? column.wholes[row]
                                 : std::bit_cast<std::uint64_t>(column.numbers[row]);
    }
    std::memcpy(&items[(row + (column.has_texts() ? 1 : 0)) * type.bytes], &bits, type.bytes);
    const bool missing =
        column.has_texts() ? column.texts[row].empty() : std::isnan(column.numbers[row]);
    valid[row / 8] = static_cast<char>(valid[row / 8] | ((missing ? 0 : 1) << (row % 8)));
    array.null_count += missing ? 1 : 0;
  }
  held.addresses = {valid.data(), items.data(), letters.data()};
  array.buffers = held.addresses.data();
  array.n_buffers = column.has_texts() ? 3 : 2;
  array.length = static_cast<std::int64_t>(column.rows());
}

}  // namespace

bool host::has_arrow_type(const Data::Column& column) { return exported_type(column) != nullptr; }

Data Data::from_arrow(ArrowSchema* schema, ArrowArray* array) {
  const Owned<ArrowSchema> owned_schema(schema);
  const Owned<ArrowArray> owned_array(array);
  require_arrow(schema != nullptr && array != nullptr, "is a null pointer");
  std::vector<Column> columns = columns_in(*schema);
  append_batch(columns, *schema, *array);
  return Data(std::move(columns));
}

Data Data::from_arrow(ArrowArrayStream* stream) {
  const Owned<ArrowArrayStream> owned_stream(stream);
  require_arrow(stream != nullptr && stream->release != nullptr, "has been released");
  const auto check = [&](int error) {
    if (error == 0) return;
    const char* reason = stream->get_last_error(stream);
    throw BadInput("the Arrow stream failed: " +
                   (reason != nullptr ? reason : std::generic_category().message(error)));
  };
  ArrowSchema schema{};
  check(stream->get_schema(stream, &schema));
  const Owned<ArrowSchema> owned_schema(&schema);
  std::vector<Column> columns = columns_in(schema);
  while (true) {
    ArrowArray batch{};
    check(stream->get_next(stream, &batch));
    if (batch.release == nullptr) return Data(std::move(columns));
    const Owned<ArrowArray> owned_batch(&batch);
    append_batch(columns, schema, batch);
  }
}

void Data::to_arrow(ArrowSchema* schema, ArrowArray* array) const {
  if (!in_memory_) throw BadInput(name_ + ": it is a file, and no table in memory");
  Owned<ArrowSchema> unfinished_schema(&(*schema = {}));
  Owned<ArrowArray> unfinished_array(&(*array = {}));
  auto& fields = Exported<ArrowSchema>::own(*schema, columns().size());
  auto& held = Exported<ArrowArray>::own(*array, columns().size());
  schema->format = "+s";
  schema->name = "";
  array->buffers = held.addresses.data();
  array->n_buffers = 1;
  for (std::size_t i = 0; i < columns().size(); ++i) {
    host::require_readable(columns()[i], name_);
    export_column(columns()[i], fields.children[i], held.children[i]);
    array->length = held.children[i].length;
  }
  std::ignore = unfinished_schema.release();
  std::ignore = unfinished_array.release();
}

}  // namespace leaklab
