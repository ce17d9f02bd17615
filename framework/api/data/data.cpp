#include <fmt/format.h>
#include <leaklab/data.hpp>
#include <leaklab/error.hpp>
#include <leaklab/evidence.hpp>

#include <array>
#include <bit>
#include <cmath>
#include <set>

#include "data/arrow_types.hpp"
#include "data/columns.hpp"
#include "text/text.hpp"

namespace leaklab {
namespace {

bool is_consistent(const Data::Column& column) {
  return column.numbers.size() + column.texts.size() == column.rows() &&
         column.wholes.size() == (column.has_wholes() ? column.rows() : 0) &&
         column.gaps.size() <= column.rows() && !host::plain_format(column).empty();
}

Data::Column copy_of(const ColumnView& view) {
  Data::Column column{view.name(), view.categorical() ? Data::Type::category : Data::Type::int64};
  const auto fits = [](double value) {
    return value == std::floor(value) && std::abs(value) < 0x1p63;
  };
  if (view.type() == ColumnType::continuous ||
      (!view.categorical() && !std::ranges::all_of(view.values(), fits))) {
    return {view.name(), Data::Type::float64, {view.values().begin(), view.values().end()}};
  }
  for (const double value : view.values()) {
    if (!view.categorical()) {
      host::append_bits(column, static_cast<std::uint64_t>(static_cast<std::int64_t>(value)), 8);
    } else if (value >= 0 && value < static_cast<double>(view.level_count())) {
      column.texts.push_back(view.level(static_cast<std::size_t>(value)));
    } else {
      host::append_missing(column);
    }
  }
  return column;
}

}  // namespace

void host::append_bits(Data::Column& column, std::uint64_t bits, std::size_t bytes) {
  auto number = static_cast<double>(bits);
  if (column.type == Data::Type::float64) {
    number = std::bit_cast<double>(bits);
  } else if (column.type == Data::Type::float32) {
    number = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  } else if (column.type == Data::Type::float16) {
    number = from_half(bits);
  } else if (column.type != Data::Type::uint64) {
    const std::size_t spare = 64 - (8 * bytes);
    const std::int64_t whole = static_cast<std::int64_t>(bits << spare) >> spare;
    bits = static_cast<std::uint64_t>(whole);
    number = static_cast<double>(whole) / static_cast<double>(column.ticks_a_day);
    if (column.type == Data::Type::time && whole == INT64_MIN) number = unknown;  // NumPy's NaT
  }
  column.numbers.push_back(number);
  if (column.has_wholes()) column.wholes.push_back(bits);
}

void host::append_missing(Data::Column& column, Data::Gap gap) {
  if (column.has_texts()) {
    column.texts.emplace_back();
  } else {
    column.numbers.push_back(unknown);
  }
  if (column.has_wholes()) column.wholes.push_back(0);
  note_gap(column, gap);
}

bool host::is_gap(const Data::Column& column, std::size_t row) {
  return column.has_texts() ? column.texts[row].empty() : std::isnan(column.numbers[row]);
}

Data::Gap host::gap_at(const Data::Column& column, std::size_t row) {
  return row < column.gaps.size() ? column.gaps[row] : Data::Gap::null;
}

void host::note_gap(Data::Column& column, Data::Gap gap) {
  if (gap == Data::Gap::null) return;
  column.gaps.resize(column.rows());
  column.gaps.back() = gap;
}

void host::append_row(Data::Column& column, const Data::Column& from, std::size_t row) {
  if (from.has_texts()) column.texts.push_back(from.texts[row]);
  if (!from.has_texts()) column.numbers.push_back(from.numbers[row]);
  if (from.has_wholes()) column.wholes.push_back(from.wholes[row]);
  note_gap(column, gap_at(from, row));
}

void host::append_rows(Data::Column& column, const Data::Column& more) {
  if (column.rows() == 0) {
    column = more;
    return;
  }
  if (!more.gaps.empty()) column.gaps.resize(column.rows());
  column.gaps.insert(column.gaps.end(), more.gaps.begin(), more.gaps.end());
  if (more.storage.order.size() > column.storage.order.size()) {
    column.storage.order = more.storage.order;  // a reader only adds to it
  }
  column.numbers.insert(column.numbers.end(), more.numbers.begin(), more.numbers.end());
  column.wholes.insert(column.wholes.end(), more.wholes.begin(), more.wholes.end());
  column.texts.insert(column.texts.end(), more.texts.begin(), more.texts.end());
}

Data::Column host::rows_of(const Data::Column& column, std::span<const std::size_t> rows) {
  Data::Column taken{.name = column.name, .type = column.type, .ticks_a_day = column.ticks_a_day};
  taken.storage = column.storage;
  for (const std::size_t row : rows) append_row(taken, column, row);
  return taken;
}

std::string host::stored_form(const Data::Column& column, std::size_t row) {
  if (is_gap(column, row)) return {static_cast<char>(gap_at(column, row))};
  if (column.has_texts()) return '"' + column.texts[row];
  const auto bits =
      column.has_wholes() ? column.wholes[row] : std::bit_cast<std::uint64_t>(column.numbers[row]);
  const auto bytes = std::bit_cast<std::array<char, sizeof(bits)>>(bits);
  return {bytes.begin(), bytes.end()};
}

std::string host::part_name(const std::string& list, std::size_t part) {
  return list + '.' + std::to_string(part + 1);
}

void host::require_readable(const Data::Column& column, const std::string& table) {
  if (column.type != Data::Type::foreign) return;
  throw BadInput(fmt::format(
      "{}: column \"{}\" has an Arrow type that cannot be read; leave it out, or cast it to "
      "booleans, numbers, strings, times, or lists of one length of these",
      table, terminal_text(column.name)));
}

struct Data::Table {
  std::vector<Column> columns;
  std::set<std::string> names;
};

Data::Data(FrameView frame) {
  for (const ColumnView column : frame) add(copy_of(column));
}

Data::Data(std::vector<Column> columns) {
  for (Column& column : columns) add(std::move(column));
}

Data& Data::add(std::string name, std::span<const double> values) {
  return add({std::move(name), Type::float64, {values.begin(), values.end()}});
}

Data& Data::add(std::string name, std::span<const std::int64_t> values) {
  Column column{std::move(name), Type::int64};
  for (const auto value : values) host::append_bits(column, static_cast<std::uint64_t>(value), 8);
  return add(std::move(column));
}

Data& Data::add(std::string name, std::span<const std::string> values) {
  return add({std::move(name), Type::text, {}, {}, {values.begin(), values.end()}});
}

Data& Data::add(Column column) {
  const auto refuse = [&](const std::string& reason) {
    throw BadInput(
        fmt::format("{}: column \"{}\" {}", name_, host::terminal_text(column.name), reason));
  };
  if (!in_memory_) refuse("cannot be added to a file");
  if (!is_consistent(column)) refuse("has members that do not fit its type");
  if (!columns().empty() && column.rows() != columns().front().rows()) {
    refuse(fmt::format("has a length of {}, and the others of {}", column.rows(),
                       columns().front().rows()));
  }
  if (table_.use_count() != 1) table_ = std::make_shared<Table>(table_ ? *table_ : Table());
  if (!table_->names.insert(column.name).second) refuse("is there already; rename one");
  table_->columns.push_back(std::move(column));
  return *this;
}

Data Data::named(std::string name) const {
  Data copy = *this;
  if (in_memory_) copy.name_ = std::move(name);
  return copy;
}

const std::vector<Data::Column>& Data::columns() const {
  static const std::vector<Column> none;
  return table_ ? table_->columns : none;
}

}  // namespace leaklab
