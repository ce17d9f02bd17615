#include "tables/array.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>
#include <deque>
#include <numeric>

#include "data/arrow_types.hpp"
#include "data/columns.hpp"
#include "tables/collector.hpp"
#include "tables/messages.hpp"
#include "tables/numbers.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

double nearest_float16(double value) {
  const double step = std::ldexp(1.0, std::max(std::ilogb(value), -14) - 10);
  return std::nearbyint(value / step) * step;
}

std::string float16_spelling(double value) {
  constexpr int enough_digits = 5;
  const bool fraction = std::isfinite(value) && value != std::floor(value);
  for (int digits = 1; fraction && digits <= enough_digits; ++digits) {
    std::string text = fmt::format("{:.{}g}", value, digits);
    if (nearest_float16(plain_number_or_nan(text, '.')) == value) return text;
  }
  return fmt::format("{}", value);
}

class MemoryArray : public Array {
 public:
  MemoryArray(Data data, const Format& format, Privacy privacy)
      : data_(std::move(data)), decimal_(format.decimal), guarded_(privacy == Privacy::guarded) {
    kind = "memory";
    header.where = data_.name();
    need(!data_.columns().empty(), "{}: it has no columns", header.where);
    rows = data_.columns().front().rows();
    for (const Data::Column& column : data_.columns()) {
      // Its rows decided how many columns such a list is.
      const Data::Storage& storage = column.storage;
      const bool hidden = guarded_ && storage.parts > 0 && !storage.list_format.starts_with("+w:");
      if (hidden && storage.part > 0) continue;
      columns_.push_back(
          hidden ? &unreadable_.emplace_back(Block{storage.list, Data::Type::foreign}) : &column);
      name_column(*columns_.back());
      row_bytes += sizeof(std::string);
    }
  }

  std::vector<Block> read(const std::vector<std::size_t>& columns, std::size_t first,
                          std::size_t count) override {
    std::vector<std::size_t> wanted(count);
    std::iota(wanted.begin(), wanted.end(), first);
    std::vector<Block> blocks;
    for (const std::size_t position : columns) {
      const Data::Column& column = *columns_[position];
      if (column.type == Data::Type::foreign) refuse_type(column, header.where, guarded_);
      set_decimal_mark(blocks.emplace_back(host::rows_of(column, wanted)), decimal_);
    }
    return blocks;
  }

 private:
  Data data_;
  std::optional<char> decimal_;
  bool guarded_;
  std::vector<const Data::Column*> columns_;
  std::deque<Block> unreadable_;
};

}  // namespace

std::string spelling(const Block& block, std::size_t row) {
  const double value = block.numbers[row] + 0.0;
  if (std::isnan(value)) return "";
  if (block.type == Data::Type::int64)
    return std::to_string(static_cast<std::int64_t>(block.wholes[row]));
  if (block.type == Data::Type::uint64) return std::to_string(block.wholes[row]);
  if (block.type == Data::Type::float16) return float16_spelling(value);
  std::array<char, 32> text{};
  char* const end = text.data() + text.size();
  return {text.data(), block.type == Data::Type::float32
                           ? std::to_chars(text.data(), end, static_cast<float>(value)).ptr
                           : std::to_chars(text.data(), end, value).ptr};
}

void Array::load(Collector& collector, const TableOptions& options) {
  for (std::size_t first = 0; first < rows; first += block_rows()) {
    const std::size_t count = std::min(block_rows(), rows - first);
    const std::vector<Block> blocks = read(collector.selected(), first, count);
    for (std::size_t i = 0; i < blocks.size(); ++i)
      add_block(collector, i, blocks[i], first, options);
    collector.check(first + count);
  }
}

void Array::name_column(const Block& shape) {
  const std::size_t position = header.names.size();
  if (shape.storage.parts > 0) {
    auto& [first, count] =
        header.lists.try_emplace(name_of(shape.storage.list), position, 0).first->second;
    if (first + count == position) ++count;
  }
  if (shape.type == Data::Type::category) header.categorical.push_back(position);
  header.add(name_of(shape.name));
  if (shape.name.starts_with("__index_level_")) header.ordinary.pop_back();  // of pandas, unnamed
}

void add_block(Collector& collector, std::size_t index, const Block& block, std::size_t first,
               const TableOptions& options) {
  ColumnReader& reader = collector.reader(index);
  const bool is_date = block.type == Data::Type::time;
  // Ids above 2^53 may share a double.
  const bool spelled = block.has_wholes() && !is_date && reader.is_categorical_by_wish();
  for (std::size_t row = 0; row < block.rows(); ++row) {
    const std::size_t line = first + row + 1;
    if (block.has_texts()) {
      reader.add_text(trimmed(block.texts[row]), line);
    } else if (options.format.na.has(block, row)) {
      reader.add_text("", line);
    } else if (spelled) {
      reader.add_text(spelling(block, row), line);
    } else {
      reader.add_number(block.numbers[row], is_date, line);
    }
  }
  if (options.keeps_cells) collector.keep(index, block);
}

void set_decimal_mark(Block& block, std::optional<char> decimal) {
  const host::ArrowType type = host::arrow_type(block.storage.format);
  if (decimal != ',' || !type.is_scaled() || type.form == host::ArrowType::Form::clock) return;
  for (std::string& text : block.texts) std::ranges::replace(text, '.', ',');
}

void refuse_type(const Block& foreign, const std::string& where, bool guarded) {
  if (!guarded) host::require_readable(foreign, where);
  throw BadInput(where +
                 ": a column has an Arrow type that cannot be read; leave it out, or cast it to "
                 "booleans, numbers, strings, times, or lists of a fixed size of these");
}

std::unique_ptr<Array> open_memory(const Data& data, const Format& format, Privacy privacy) {
  return std::make_unique<MemoryArray>(data, format, privacy);
}

}  // namespace leaklab::tables
