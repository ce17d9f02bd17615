#include "data/arrow_cells.hpp"

#include <leaklab/error.hpp>

#include <cstring>
#include <set>
#include <system_error>
#include <utility>

#include "data/columns.hpp"
#include "text/text.hpp"

namespace leaklab::host {
namespace {

template <class Item>
Item load_at(const void* items, std::int64_t slot) {
  Item item{};
  std::memcpy(&item, static_cast<const char*>(items) + (slot * std::int64_t{sizeof(Item)}),
              sizeof(Item));
  return item;
}

// Of an offset or an index, which is never below 0.
std::int64_t count_at(const void* items, std::int64_t slot, std::size_t bytes) {
  if (bytes == 4) return load_at<std::uint32_t>(items, slot);
  if (bytes == 8) return load_at<std::int64_t>(items, slot);
  return bytes == 2 ? load_at<std::uint16_t>(items, slot) : load_at<std::uint8_t>(items, slot);
}

bool bit_at(const void* bits, std::int64_t slot) {
  return ((load_at<std::uint8_t>(bits, slot >> 3) >> (slot & 7)) & 1) != 0;
}

bool may_have_nulls(const ArrowArray& array) {
  return array.null_count != 0 && array.n_buffers > 0 && array.buffers[0] != nullptr;
}

bool is_null(const ArrowArray& array, std::int64_t slot) {
  return may_have_nulls(array) && !bit_at(array.buffers[0], slot);
}

// The first item of a list, and their number.
std::pair<std::int64_t, std::int64_t> items_of(const ArrowSchema& field, const ArrowArray& lists,
                                               std::int64_t slot, std::int64_t fixed) {
  if (field.format[1] == 'w') return {slot * fixed, fixed};
  const std::size_t bytes = field.format[1] == 'L' ? 8 : 4;
  const std::int64_t start = count_at(lists.buffers[1], slot, bytes);
  return {start, count_at(lists.buffers[1], slot + 1, bytes) - start};
}

template <class Offset>
bool is_even(const void* offsets, std::int64_t first, std::int64_t rows, std::int64_t length) {
  std::int64_t expected = load_at<Offset>(offsets, first);
  for (std::int64_t slot = first + 1; slot <= first + rows; ++slot) {
    expected += length;
    if (load_at<Offset>(offsets, slot) != expected) return false;
  }
  return true;
}

const ArrowArray& field_in(const ArrowSchema& table, const ArrowArray& batch, std::size_t field) {
  require_arrow(batch.release != nullptr, "has been released");
  require_arrow(batch.n_children == table.n_children, "does not have the columns of its schema");
  require_arrow(batch.children[field]->length >= batch.offset + batch.length,
                "has a column that does not fit its table");
  return *batch.children[field];
}

bool is_nullable(const ArrowSchema& field) { return (field.flags & ARROW_FLAG_NULLABLE) != 0; }

Data::Column flat_column(const ArrowSchema& field, const std::string& name) {
  const ArrowSchema& values = field.dictionary == nullptr ? field : *field.dictionary;
  const ArrowType type = arrow_type(values.format);
  Data::Column column{.name = name, .type = type.type, .ticks_a_day = type.ticks_a_day};
  column.storage = {.format = values.format, .nullable = is_nullable(field)};
  if (type.form == ArrowType::Form::hex) column.type = Data::Type::category;  // 12e3 is no number
  if (field.dictionary == nullptr) return column;
  if (values.dictionary != nullptr) return {name, Data::Type::foreign};
  if (column.has_texts()) column.type = Data::Type::category;
  column.storage.codes = field.format;
  column.storage.ordered = (field.flags & ARROW_FLAG_DICTIONARY_ORDERED) != 0;
  return column;
}

void check_stream(ArrowArrayStream& stream, int error) {
  if (error == 0) return;
  const char* reason = stream.get_last_error(&stream);
  throw BadInput("the Arrow stream failed: " +
                 (reason != nullptr ? reason : std::generic_category().message(error)));
}

}  // namespace

void require_arrow(bool holds, const char* fault) {
  if (!holds) throw BadInput(std::string("the Arrow data ") + fault);
}

void next_batch(ArrowArrayStream& stream, ArrowArray& batch) {
  ReleaseArrow()(&batch);
  check_stream(stream, stream.get_next(&stream, &batch));
}

void schema_of(ArrowArrayStream& stream, ArrowSchema& schema) {
  check_stream(stream, stream.get_schema(&stream, &schema));
}

bool is_list(const ArrowSchema& field) {
  const std::string_view format = field.format;
  return field.n_children == 1 && (format == "+l" || format == "+L" || format.starts_with("+w:"));
}

std::optional<std::size_t> fixed_length(const ArrowSchema& field) {
  const std::string_view format = field.format;
  std::size_t length = 0;
  if (format.starts_with("+w:") && parses(format.substr(3), length)) return length;
  return std::nullopt;
}

std::optional<std::size_t> first_length(const ArrowSchema& table, const ArrowArray& batch,
                                        std::size_t field) {
  const ArrowSchema& schema = *table.children[field];
  if (const auto fixed = fixed_length(schema)) return fixed;
  const ArrowArray& lists = field_in(table, batch, field);
  for (std::int64_t row = batch.offset; row < batch.offset + batch.length; ++row) {
    if (is_null(batch, row) || is_null(lists, row + lists.offset)) continue;
    return static_cast<std::size_t>(items_of(schema, lists, row + lists.offset, 0).second);
  }
  return std::nullopt;
}

std::vector<Data::Column> columns_of(const ArrowSchema& field, const std::string& name,
                                     std::size_t parts) {
  if (!is_list(field)) return {flat_column(field, name)};
  Data::Column item = flat_column(*field.children[0], name);
  if (parts == 0 || item.type == Data::Type::foreign) return {{name, Data::Type::foreign}};
  item.storage.list = name;
  item.storage.list_format = field.format;
  item.storage.list_nullable = is_nullable(field);
  item.storage.parts = parts;
  std::vector<Data::Column> columns(parts, item);
  for (std::size_t part = 0; part < parts; ++part) {
    columns[part].name = part_name(name, part);
    columns[part].storage.part = part;
  }
  return columns;
}

bool ArrowCells::find(const ArrowSchema& table, const ArrowArray& batch, std::size_t field,
                      const Data::Storage& shape, std::size_t first, std::size_t count) {
  const ArrowArray& column = field_in(table, batch, field);
  const ArrowSchema* schema = table.children[field];
  size_ = count;
  stride_ = 1;
  slots_.clear();
  values_ = &batch;
  first_ = batch.offset + static_cast<std::int64_t>(first);
  drop_nulls(null);
  values_ = &column;
  first_ += column.offset;
  for (std::int64_t& slot : slots_) slot += slot < 0 ? 0 : column.offset;
  drop_nulls(null);
  const std::int64_t mark = is_list(*schema) ? null_item : null;
  if (mark == null_item) {
    if (!enter_lists(*schema, shape)) return false;
    schema = schema->children[0];
    drop_nulls(mark);
  }
  coded_ = schema->dictionary != nullptr;
  require_arrow(coded_ == (values_->dictionary != nullptr),
                "has a column that does not fit its table");
  if (coded_) {
    enter_dictionary(*schema);
    schema = schema->dictionary;
    drop_nulls(mark);
  }
  type_ = arrow_type(schema->format);
  if (type_.form == ArrowType::Form::none) {
    spell_out_slots();
    for (std::int64_t& slot : slots_) slot = slot < 0 ? slot : mark;
  }
  return true;
}

void ArrowCells::spell_out_slots() {
  if (!is_dense()) return;
  slots_.resize(size_);
  std::int64_t next = first_;
  for (std::int64_t& slot : slots_) slot = std::exchange(next, next + stride_);
}

void ArrowCells::drop_nulls(std::int64_t mark) {
  if (!may_have_nulls(*values_)) return;
  spell_out_slots();
  const void* valid = values_->buffers[0];
  for (std::int64_t& slot : slots_) {
    if (slot >= 0 && !bit_at(valid, slot)) slot = mark;
  }
}

bool ArrowCells::enter_lists(const ArrowSchema& field, const Data::Storage& shape) {
  require_arrow(values_->n_children == 1, "has a column that does not fit its table");
  const ArrowArray& lists = *values_;
  values_ = lists.children[0];
  const auto parts = static_cast<std::int64_t>(shape.parts);
  const std::int64_t offset = values_->offset + static_cast<std::int64_t>(shape.part);
  const auto rows = static_cast<std::int64_t>(size_);
  if (is_dense() && rows > 0) {
    const std::int64_t start = items_of(field, lists, first_, parts).first;
    const bool even =
        field.format[1] == 'w' ||
        (field.format[1] == 'L' ? is_even<std::int64_t>
                                : is_even<std::int32_t>)(lists.buffers[1], first_, rows, parts);
    if (!even) return false;
    require_arrow(start >= 0 && start <= values_->length - (rows * parts),
                  "has a list beyond its items");
    first_ = offset + start;
    stride_ = parts;
  }
  for (std::int64_t& slot : slots_) {
    if (slot < 0) continue;
    const auto [start, length] = items_of(field, lists, slot, parts);
    if (length != parts) return false;
    require_arrow(start >= 0 && start <= values_->length - parts, "has a list beyond its items");
    slot = offset + start;
  }
  return true;
}

void ArrowCells::enter_dictionary(const ArrowSchema& field) {
  const void* codes = values_->buffers[1];
  const std::size_t bytes = arrow_type(field.format).bytes;
  values_ = values_->dictionary;
  const auto levels = static_cast<std::uint64_t>(values_->length);
  const std::int64_t offset = values_->offset;
  spell_out_slots();
  bool within = true;
  for (std::int64_t& slot : slots_) {
    if (slot < 0) continue;
    const auto code = static_cast<std::uint64_t>(count_at(codes, slot, bytes));
    within = within && code < levels;
    slot = static_cast<std::int64_t>(code + static_cast<std::uint64_t>(offset));
  }
  require_arrow(within, "has an index beyond its dictionary");
}

std::size_t ArrowCells::slot_count() const {
  return static_cast<std::size_t>(values_->offset + values_->length);
}

std::string_view ArrowCells::text(std::int64_t slot) {
  const void* items = values_->buffers[1];
  const auto letters = [&](std::int64_t buffer, std::int64_t start, std::int64_t length) {
    return std::string_view(static_cast<const char*>(values_->buffers[buffer]) + start,
                            static_cast<std::size_t>(length));
  };
  if (type_.form == ArrowType::Form::letters) {
    const std::int64_t start = count_at(items, slot, type_.bytes);
    return letters(2, start, count_at(items, slot + 1, type_.bytes) - start);
  }
  if (type_.form == ArrowType::Form::boolean) return bit_at(items, slot) ? "true" : "false";
  if (type_.form == ArrowType::Form::hex) return spelled_ = hex_text(type_, item(slot));
  if (type_.is_scaled()) return spelled_ = scaled_text(type_, item(slot));
  // A view is four words: a length, then a short text itself, or a prefix, a buffer and an offset.
  const char* view = item(slot);
  const std::int64_t length = count_at(view, 0, 4);
  if (length <= 12) return {view + 4, static_cast<std::size_t>(length)};
  return letters(2 + count_at(view, 2, 4), count_at(view, 3, 4), length);
}

void ArrowCells::extend_order(Data::Storage& storage) {
  const bool texts = type_.type == Data::Type::text && type_.form != ArrowType::Form::none;
  if (!storage.ordered || !coded_ || !texts) return;
  std::set<std::string> known(storage.order.begin(), storage.order.end());
  for (std::int64_t slot = values_->offset; slot < values_->offset + values_->length; ++slot) {
    if (is_null(*values_, slot)) continue;
    const auto [level, is_new] = known.emplace(text(slot));
    if (is_new) storage.order.push_back(*level);
  }
}

void ArrowCells::append_to(Data::Column& column) {
  for (std::size_t row = 0; row < size_; ++row) {
    const std::int64_t at = slot(row);
    if (at < 0) {
      append_missing(column, at == null ? Data::Gap::null : Data::Gap::null_item);
      continue;
    }
    if (column.has_texts()) {
      column.texts.emplace_back(text(at));
    } else {
      std::uint64_t bits = 0;
      std::memcpy(&bits, item(at), type_.bytes);
      append_bits(column, bits, type_.bytes);
    }
    if (is_gap(column, column.rows() - 1)) note_gap(column, Data::Gap::value);
  }
}

}  // namespace leaklab::host
