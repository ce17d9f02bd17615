// NumPy arrays: a vector is one column, a matrix has columns 1, 2, ..., and records have names.
#include <fmt/format.h>
#include <leaklab/error.hpp>
#include <leaklab/output.hpp>

#include <bit>
#include <cmath>
#include <cstdint>

#include "tables/array.hpp"
#include "tables/npy_header.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

double from_half(std::uint64_t bits) {
  const auto exponent = static_cast<int>((bits >> 10) & 0x1F);
  const auto fraction = static_cast<double>(bits & 0x3FF);
  double size = std::ldexp(fraction + (exponent == 0 ? 0 : 1024), std::max(exponent, 1) - 25);
  if (exponent == 0x1F) size = fraction == 0 ? HUGE_VAL : unknown;
  return (bits >> 15) != 0 ? -size : size;
}

std::uint64_t bits_at(const char* item, const NpyField& field) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < field.size; ++i) {
    bits =
        (bits << 8) | static_cast<unsigned char>(item[field.big_endian ? i : field.size - 1 - i]);
  }
  return bits;
}

double number_of(std::uint64_t bits, const NpyField& field) {
  if (field.kind == 'u') return static_cast<double>(bits);
  if (field.kind == 'f') {
    if (field.size == 8) return std::bit_cast<double>(bits);
    return field.size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                           : from_half(bits);
  }
  const std::size_t spare = 64 - (8 * field.size);
  const std::int64_t whole = static_cast<std::int64_t>(bits << spare) >> spare;
  if (field.kind == 'M' && whole == INT64_MIN) return unknown;
  return static_cast<double>(whole) / field.ticks_a_day;
}

// Narrower whole numbers are exact as doubles.
Stored storage_of(const NpyField& field) {
  if (field.kind == 'f' && field.size == 4) return Stored::float32;
  if (field.kind == 'f' && field.size == 2) return Stored::float16;
  if (field.kind == 'i' && field.size == 8) return Stored::int64;
  return field.kind == 'u' && field.size == 8 ? Stored::uint64 : Stored::float64;
}

Block block_of(const char* first, std::size_t stride, std::size_t count, const NpyField& field) {
  Block block;
  block.is_time = field.kind == 'M';
  block.stored = storage_of(field);
  block.ticks_a_day = static_cast<std::int64_t>(field.ticks_a_day);
  const bool wide =
      block.is_time || block.stored == Stored::int64 || block.stored == Stored::uint64;
  std::optional<Decoder> decoder;
  if (field.kind == 'U') decoder.emplace(field.big_endian ? "UTF-32BE" : "UTF-32LE");
  for (std::size_t row = 0; row < count; ++row) {
    const char* item = first + (row * stride);
    if (decoder) {
      std::string text;
      decoder->append({item, field.size}, true, text);
      block.texts.emplace_back(trimmed(text));
    } else if (field.kind == 'S') {
      block.texts.emplace_back(trimmed({item, field.size}));
    } else if (field.kind == 'b') {
      block.texts.emplace_back(*item != 0 ? "true" : "false");
    } else {
      const std::uint64_t bits = bits_at(item, field);
      block.numbers.push_back(number_of(bits, field));
      if (wide) block.wholes.push_back(bits);
    }
  }
  return block;
}

class NpyArray : public Array {
 public:
  explicit NpyArray(ByteInput& bytes) : bytes_(&bytes), layout_(read_npy_header(bytes)) {
    const auto& shape = layout_.shape;
    if (shape.empty() || shape.size() > (layout_.structured ? 1 : 2)) {
      throw BadInput(fmt::format("{}: the array has {} dimensions; a table has rows and columns",
                                 bytes.label(), shape.size() + (layout_.structured ? 1 : 0)));
    }
    header.where = bytes.label();
    rows = shape[0];
    const std::size_t width = shape.size() == 2 ? shape[1] : 1;
    for (std::size_t i = 0; i < width; ++i) {
      for (const NpyField& field : layout_.fields) header.add(field.name);
    }
    row_bytes = width * layout_.item_size;
    if (row_bytes > max_row_bytes) {
      throw BadInput(fmt::format("{}: a row is longer than the limit of {} MiB", bytes.label(),
                                 max_row_bytes / mebibyte));
    }
    by_column_ = layout_.fortran_order && width > 1;
  }

  std::vector<Block> read(const std::vector<std::size_t>& columns, std::size_t first,
                          std::size_t count) override {
    std::vector<Block> blocks;
    if (!by_column_) fill(count * row_bytes);
    for (const std::size_t column : columns) {
      const NpyField& field = layout_.fields[layout_.structured ? column : 0];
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
    if (bytes_->read(buffer_.data(), size) < size) {
      throw BadInput(bytes_->label() +
                     ": the file is cut short: it lacks rows that its header counts");
    }
  }

  ByteInput* bytes_;
  NpyHeader layout_;
  bool by_column_ = false;
  std::string buffer_;
};

}  // namespace

std::unique_ptr<Array> open_npy(ByteInput& bytes) { return std::make_unique<NpyArray>(bytes); }

}  // namespace leaklab::tables
