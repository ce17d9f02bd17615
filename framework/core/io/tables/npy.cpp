// NumPy arrays: a vector is one column, a matrix has columns 1, 2, ..., and records have names.
#include <fmt/format.h>
#include <leaklab/error.hpp>

#include <cstdint>

#include "data/columns.hpp"
#include "tables/array.hpp"
#include "tables/npy_header.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

std::uint64_t bits_at(const char* item, const NpyField& field) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < field.size; ++i) {
    bits =
        (bits << 8) | static_cast<unsigned char>(item[field.big_endian ? i : field.size - 1 - i]);
  }
  return bits;
}

Data::Type type_of(const NpyField& field) {
  if (field.kind == 'i') return Data::Type::int64;
  if (field.kind == 'u') return Data::Type::uint64;
  if (field.kind == 'M') return Data::Type::time;
  if (field.kind != 'f') return Data::Type::text;
  if (field.size == 2) return Data::Type::float16;
  return field.size == 4 ? Data::Type::float32 : Data::Type::float64;
}

Block block_of(const char* first, std::size_t stride, std::size_t count, const NpyField& field) {
  Block block{.type = type_of(field), .ticks_a_day = static_cast<std::int64_t>(field.ticks_a_day)};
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
      host::append_bits(block, bits_at(item, field), field.size);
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
