// NumPy arrays: a vector is one column, a matrix has columns 1, 2, ..., and records have names.
#include <fmt/format.h>

#include <chrono>

#include "data/columns.hpp"
#include "tables/array.hpp"
#include "tables/messages.hpp"
#include "tables/npy_header.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

// A month is its first day. What has no count in 64 bits is NaT.
std::int64_t ticks_in(std::int64_t count, const NpyField& field) {
  constexpr std::int64_t months_a_cycle = 4800;  // of 400 years, after which the calendar repeats
  constexpr std::int64_t days_a_cycle = 146'097;
  std::int64_t ticks = 0;
  if (count == INT64_MIN || __builtin_mul_overflow(count, field.step, &ticks)) return INT64_MIN;
  if (!field.months) return ticks;
  if (ticks > INT64_MAX / 32 || ticks < INT64_MIN / 32) return INT64_MIN;
  using namespace std::chrono;
  const sys_days day((year(1970) / January + months(ticks % months_a_cycle)) / 1);
  return (ticks / months_a_cycle * days_a_cycle) + day.time_since_epoch().count();
}

Data::Type type_of(const NpyField& field) {
  if (field.kind == 'i') return Data::Type::int64;
  if (field.kind == 'u') return Data::Type::uint64;
  if (field.kind == 'M') return Data::Type::time;
  if (field.kind != 'f') return Data::Type::text;
  if (field.size == 2) return Data::Type::float16;
  return field.size == 4 ? Data::Type::float32 : Data::Type::float64;
}

std::string_view without_filling(std::string_view text) {
  return text.substr(0, text.find_last_not_of('\0') + 1);
}

Block block_of(const char* first, std::size_t stride, std::size_t count, const NpyField& field) {
  Block block{.type = type_of(field), .ticks_a_day = static_cast<std::int64_t>(field.ticks_a_day)};
  std::optional<Decoder> decoder;
  if (field.kind == 'U') decoder.emplace(field.big_endian ? "UTF-32BE" : "UTF-32LE");
  for (std::size_t row = 0; row < count; ++row) {
    const std::string_view item(first + (row * stride), field.size);
    if (decoder) {
      std::string text;
      decoder->append(item, true, text);
      block.texts.emplace_back(without_filling(text));
    } else if (field.kind == 'S') {
      block.texts.emplace_back(without_filling(item));
    } else if (field.kind == 'b') {
      block.texts.emplace_back(item[0] != 0 ? "true" : "false");
    } else if (field.kind == 'M') {
      const auto stored = static_cast<std::int64_t>(bits_of(item, field.big_endian));
      host::append_bits(block, static_cast<std::uint64_t>(ticks_in(stored, field)), field.size);
    } else {
      host::append_bits(block, bits_of(item, field.big_endian), field.size);
    }
  }
  return block;
}

class NpyArray : public Array {
 public:
  explicit NpyArray(ByteInput& bytes) : bytes_(&bytes), layout_(read_npy_header(bytes)) {
    kind = "npy";
    const auto& shape = layout_.shape;
    need(!shape.empty() && shape.size() <= (layout_.structured ? 1 : 2),
         "{}: the array has {} dimensions; a table has rows and columns", bytes.label(),
         shape.size() + (layout_.structured ? 1 : 0));
    header.where = bytes.label();
    rows = shape[0];
    const std::size_t width = shape.size() == 2 ? shape[1] : 1;
    for (std::size_t i = 0; i < width; ++i) {
      for (const NpyField& field : layout_.fields) header.add(field.name);
    }
    row_bytes = width * layout_.item_size;
    need(row_bytes <= max_row_bytes, "{}: a row is longer than the limit of {} MiB", bytes.label(),
         max_row_bytes / mebibyte);
    by_column_ = layout_.fortran_order && width > 1;
  }

  std::vector<Block> read(const std::vector<std::size_t>& columns, std::size_t first,
                          std::size_t count) override {
    std::vector<Block> blocks;
    if (!by_column_) fill(count * row_bytes);
    for (const std::size_t column : columns) {
      const NpyField& field = layout_.fields[layout_.structured ? column : 0];
      if (!field.refusal.empty()) throw BadInput(field.refusal);
      if (by_column_) {
        bytes_->seek(layout_.data_offset + (((column * rows) + first) * field.size));
        fill(count * field.size);
        blocks.push_back(block_of(buffer_.data(), field.size, count, field));
      } else {
        const std::size_t offset = layout_.structured ? field.offset : column * field.size;
        blocks.push_back(block_of(buffer_.data() + offset, row_bytes, count, field));
      }
    }
    return blocks;
  }

 private:
  void fill(std::size_t size) {
    buffer_.resize(size);
    need(bytes_->read(buffer_.data(), size) == size,
         header.where + ": the file is cut short: it lacks rows that its header counts");
  }

  ByteInput* bytes_;
  NpyHeader layout_;
  bool by_column_ = false;
  std::string buffer_;
};

}  // namespace

std::unique_ptr<Array> open_npy(ByteInput& bytes) { return std::make_unique<NpyArray>(bytes); }

}  // namespace leaklab::tables
