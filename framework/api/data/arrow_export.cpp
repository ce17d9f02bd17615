// A table in memory as one of Arrow's record batches.
#include <leaklab/data.hpp>
#include <leaklab/error.hpp>

#include <algorithm>
#include <map>
#include <tuple>

#include "data/arrow_values.hpp"
#include "data/columns.hpp"

namespace leaklab {
namespace {

using host::ArrowValues;
using Parts = std::span<const Data::Column>;

// What an exported schema or array points to. A consumer may move a child out, so each has its own.
template <class Struct>
struct Exported {
  std::string name;
  std::string format;
  ArrowValues values;
  std::array<const void*, 3> addresses{};
  std::vector<Struct> children;
  std::vector<Struct*> links;
  host::HeldArrow<Struct> dictionary;

  static Exported& own(Struct& owner, std::size_t child_count) {
    auto* held = new Exported();
    owner.private_data = held;
    owner.release = [](Struct* released) {
      const std::unique_ptr<Exported> gone(static_cast<Exported*>(released->private_data));
      std::ranges::for_each(gone->links, host::ReleaseArrow());
      released->release = nullptr;
    };
    held->children.resize(child_count);
    for (Struct& child : held->children) held->links.push_back(&child);
    owner.children = held->links.data();
    owner.n_children = std::ssize(held->links);
    return *held;
  }
};

struct Field {
  ArrowSchema& schema;
  ArrowArray& array;

  Field child(std::size_t number) const {
    return {*schema.children[number], *array.children[number]};
  }

  Field add_dictionary() const {
    schema.dictionary = &static_cast<Exported<ArrowSchema>*>(schema.private_data)->dictionary;
    array.dictionary = &static_cast<Exported<ArrowArray>*>(array.private_data)->dictionary;
    return {*schema.dictionary, *array.dictionary};
  }

  void fill(const std::string& name, std::string_view format, bool nullable, std::size_t rows,
            ArrowValues values, std::size_t children = 0) const {
    auto& words = Exported<ArrowSchema>::own(schema, children);
    schema.name = (words.name = name).c_str();
    schema.format = (words.format = format).c_str();
    schema.flags = nullable || values.nulls > 0 ? ARROW_FLAG_NULLABLE : 0;
    auto& held = Exported<ArrowArray>::own(array, children);
    held.values = std::move(values);
    std::ranges::transform(held.values.buffers, held.addresses.begin(),
                           [](const std::vector<char>& bytes) { return bytes.data(); });
    array.buffers = held.addresses.data();
    array.n_buffers = held.values.buffer_count;
    array.null_count = held.values.nulls;
    array.length = static_cast<std::int64_t>(rows);
  }
};

void export_flat(const Data::Column& column, bool as_stored, const Field& field) {
  std::string_view format = column.storage.format;
  if (format == "vz") format = "Z";  // views are not written
  std::optional<ArrowValues> values;
  if (as_stored) values = host::arrow_values(column, host::arrow_type(format), true);
  if (!values) {
    format = host::plain_format(column);
    values = host::arrow_values(column, host::arrow_type(format), as_stored);
  }
  field.fill(column.name, format, !as_stored || column.storage.nullable, column.rows(),
             std::move(values).value_or(ArrowValues()));
}

// The table's own dictionary would give away levels that no row has any more, and its order could
// tell that of the rows. So only an order that was declared is kept.
void export_coded(const Data::Column& column, const Field& field) {
  const Data::Storage& storage = column.storage;
  std::map<std::string_view, std::uint64_t> code_of;
  for (std::size_t row = 0; row < column.rows(); ++row) {
    if (!host::is_null_cell(column, row, true)) code_of.emplace(column.texts[row], 0);
  }
  Data::Column levels{.type = Data::Type::text, .storage = {.format = storage.format}};
  std::ranges::copy_if(storage.order, std::back_inserter(levels.texts),
                       [&](const std::string& level) { return code_of.contains(level); });
  const bool ordered = storage.ordered && levels.rows() == code_of.size();
  if (!ordered) {
    levels.texts.clear();
    for (const auto& entry : code_of) levels.texts.emplace_back(entry.first);
  }
  levels.gaps.assign(levels.rows(), Data::Gap::value);
  for (std::size_t code = 0; code < levels.rows(); ++code) code_of[levels.texts[code]] = code;

  Data::Column codes{.name = column.name, .type = Data::Type::int64};
  codes.storage = {.format = storage.codes, .nullable = storage.nullable};
  for (std::size_t row = 0; row < column.rows(); ++row) {
    if (host::is_null_cell(column, row, true)) {
      host::append_missing(codes);
    } else {
      host::append_bits(codes, code_of[column.texts[row]], 8);
    }
  }
  export_flat(codes, true, field);
  if (ordered) field.schema.flags |= ARROW_FLAG_DICTIONARY_ORDERED;
  export_flat(levels, true, field.add_dictionary());
}

void export_stored(const Data::Column& column, const Field& field) {
  if (column.has_texts() && !column.storage.codes.empty()) {
    export_coded(column, field);
  } else {
    export_flat(column, true, field);
  }
}

// Those at the start, if they are a whole list, and still of one type.
Parts list_at(Parts columns) {
  const Data::Column& first = columns.front();
  if (first.storage.parts > columns.size()) return {};
  for (std::size_t part = 0; part < first.storage.parts; ++part) {
    const Data::Column& column = columns[part];
    if (column.storage.list != first.storage.list || column.storage.part != part ||
        column.type != first.type || column.ticks_a_day != first.ticks_a_day) {
      return {};
    }
  }
  return columns.first(first.storage.parts);
}

void export_list(Parts parts, const Field& field) {
  const Data::Storage& storage = parts.front().storage;
  const std::size_t rows = parts.front().rows();
  Data::Column items = host::rows_of(parts.front(), {});
  items.name = "element";
  Data::Column starts{.type = Data::Type::int64};  // and so the layout of the lists themselves
  std::vector<char> valid((rows + 7) / 8);
  std::int64_t nulls = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    host::append_bits(starts, items.rows(), 8);
    if (std::ranges::all_of(parts, [&](const Data::Column& part) {
          return host::is_gap(part, row) && host::gap_at(part, row) == Data::Gap::null;
        })) {
      ++nulls;
      continue;
    }
    host::set_bit(valid, row);
    for (const Data::Column& part : parts) host::append_row(items, part, row);
  }
  host::append_bits(starts, items.rows(), 8);
  // Arrow reads no null of a fixed size back from Parquet.
  const bool fixed = storage.list_format.starts_with("+w:") && nulls == 0;
  const bool large = storage.list_format == "+L" || items.rows() > INT32_MAX;
  ArrowValues lists =
      host::arrow_values(starts, host::arrow_type(large ? "l" : "i"), true).value_or(ArrowValues());
  lists.buffers[0] = std::move(valid);
  lists.nulls = nulls;
  lists.buffer_count = fixed ? 1 : 2;
  const std::string varying = large ? "+L" : "+l";
  field.fill(storage.list, fixed ? "+w:" + std::to_string(parts.size()) : varying,
             storage.list_nullable, rows, std::move(lists), 1);
  export_stored(items, field.child(0));
}

void export_table(const Data& data, bool as_stored, ArrowSchema* schema, ArrowArray* array) {
  if (!data.in_memory()) throw BadInput(data.name() + ": it is a file, and no table in memory");
  host::ArrowGuard<ArrowSchema> unfinished_schema(&(*schema = {}));
  host::ArrowGuard<ArrowArray> unfinished_array(&(*array = {}));
  std::vector<std::pair<Parts, bool>> fields;  // and whether each is a list
  for (Parts rest = data.columns(); !rest.empty();
       rest = rest.subspan(fields.back().first.size())) {
    host::require_readable(rest.front(), data.name());
    const Parts list = as_stored ? list_at(rest) : Parts();
    fields.emplace_back(list.empty() ? rest.first(1) : list, !list.empty());
  }
  const Field table{*schema, *array};
  const std::size_t rows = fields.empty() ? 0 : data.columns().front().rows();
  table.fill("", "+s", false, rows, {.buffers = {}, .buffer_count = 1}, fields.size());
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const auto& [parts, is_list] = fields[i];
    if (is_list) {
      export_list(parts, table.child(i));
    } else if (as_stored) {
      export_stored(parts.front(), table.child(i));
    } else {
      export_flat(parts.front(), false, table.child(i));
    }
  }
  std::ignore = unfinished_schema.release();
  std::ignore = unfinished_array.release();
}

}  // namespace

void Data::to_arrow(ArrowSchema* schema, ArrowArray* array) const {
  export_table(*this, false, schema, array);
}

void Data::to_arrow_as_stored(ArrowSchema* schema, ArrowArray* array) const {
  export_table(*this, true, schema, array);
}

}  // namespace leaklab
