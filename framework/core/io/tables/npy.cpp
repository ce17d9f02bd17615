// NumPy arrays: a vector is one column, a matrix has columns 1, 2, ..., and records have names.
#include <fmt/format.h>

#include <charconv>
#include <map>

#include "data/columns.hpp"
#include "tables/array.hpp"
#include "tables/messages.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

struct NpyField {
  std::string name;
  char kind = 'f';  // b, i, u, f, S (bytes), U (UTF-32), M (date) or V (padding)
  bool big_endian = false;
  std::size_t size = 0;    // in bytes
  std::size_t offset = 0;  // in a record
  double ticks_a_day = 1;  // of a date
};

struct NpyHeader {
  std::vector<NpyField> fields;  // one without a name, unless the array is structured
  std::size_t item_size = 0;
  bool structured = false;
  bool fortran_order = false;
  std::vector<std::size_t> shape;
  std::size_t data_offset = 0;
};

std::uint64_t bits_of(std::string_view item, bool big_endian) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < item.size(); ++i) {
    bits = (bits << 8) | static_cast<unsigned char>(item[big_endian ? i : item.size() - 1 - i]);
  }
  return bits;
}

bool has_valid_size(const NpyField& field) {
  const std::size_t size = field.size;
  if (field.kind == 'b') return size == 1;
  if (field.kind == 'i' || field.kind == 'u')
    return size == 1 || size == 2 || size == 4 || size == 8;
  if (field.kind == 'f') return size == 2 || size == 4 || size == 8;
  if (field.kind == 'M') return size == 8 && field.ticks_a_day > 0;
  const bool any_size = field.kind == 'S' || field.kind == 'U' || field.kind == 'V';
  return any_size && size > 0 && size <= max_cell_bytes;
}

double ticks_a_day(std::string_view unit) {
  static const std::map<std::string_view, double> ticks = {
      {"[D]", 1},      {"[h]", 24},     {"[m]", 1440},   {"[s]", 864e2},
      {"[ms]", 864e5}, {"[us]", 864e8}, {"[ns]", 864e11}};
  const auto found = ticks.find(unit);
  return found == ticks.end() ? 0 : found->second;
}

// Versions 1 to 3: a Python dictionary of type, order and shape.
class HeaderParser {
 public:
  HeaderParser(std::string_view text, const ByteInput& file) : rest_(text), file_(file) {}

  NpyHeader parse() {
    expect("{");
    while (!take("}")) {
      const std::string_view key = quoted();
      expect(":");
      if (key == "descr" && header_.fields.empty()) {
        parse_fields();
      } else if (key == "fortran_order") {
        header_.fortran_order = take("True");
        if (!header_.fortran_order) expect("False");
      } else if (key == "shape") {
        parse_shape();
      } else {
        refuse();
      }
      take(",");
    }
    if (header_.fields.empty()) refuse();
    return header_;
  }

 private:
  [[noreturn]] void refuse() const {
    throw BadInput(file_.label() + ": the .npy header is damaged");
  }

  bool take(std::string_view piece) {
    rest_ = trimmed(rest_);
    if (!rest_.starts_with(piece)) return false;
    rest_.remove_prefix(piece.size());
    return true;
  }

  void expect(std::string_view piece) {
    if (!take(piece)) refuse();
  }

  std::string_view quoted() {
    const char quote = take("\"") ? '"' : '\'';
    if (quote == '\'') expect("'");
    const std::size_t end = rest_.find(quote);
    if (end == std::string_view::npos) refuse();
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  void parse_shape() {
    expect("(");
    while (!take(")")) {
      const auto [end, error] =
          std::from_chars(rest_.data(), rest_.data() + rest_.size(), header_.shape.emplace_back());
      if (error != std::errc()) refuse();
      rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
      take("L");
      take(",");
    }
  }

  void parse_fields() {
    header_.structured = take("[");
    if (!header_.structured) add_field("", quoted());
    while (header_.structured && !take("]")) {
      expect("(");
      const std::string_view name = quoted();
      expect(",");
      const bool nested = take("[");
      if (!nested) add_field(name, quoted());
      if (nested || !take(")")) {
        throw BadInput(fmt::format("{}: field {} holds several values a row; save flat fields",
                                   file_.label(), file_.quoted(name)));
      }
      take(",");
    }
  }

  // As in <f8, |S5 or <M8[ns].
  void add_field(std::string_view name, std::string_view type) {
    if (type.size() < 2) refuse();
    NpyField field{tidy(name), type[1], type[0] == '>', 0, header_.item_size};
    const char* end = type.data() + type.size();
    const char* unit = std::from_chars(type.data() + 2, end, field.size).ptr;
    if (field.kind == 'U') field.size = 4 * std::min(field.size, max_cell_bytes);
    if (field.kind == 'M') field.ticks_a_day = ticks_a_day({unit, end});
    if (!has_valid_size(field) || (field.kind == 'V' && !header_.structured)) {
      throw BadInput(fmt::format(
          "{}: the type {} cannot be read; save booleans, numbers, dates or fixed-width text",
          file_.label(), file_.quoted(type)));
    }
    header_.item_size += field.size;
    if (field.kind != 'V') header_.fields.push_back(std::move(field));
  }

  std::string_view rest_;
  const ByteInput& file_;
  NpyHeader header_;
};

// Leaves the input at the data.
NpyHeader read_npy_header(ByteInput& bytes) {
  const auto take = [&](std::size_t count) {
    std::string piece(std::min(count, max_row_bytes), '\0');
    need(bytes.read(piece.data(), piece.size()) == count,
         bytes.label() + ": the .npy header is damaged or cut short");
    return piece;
  };
  const std::string start = take(8);
  need(start.starts_with("\x93NUMPY") && start[6] >= 1 && start[6] <= 3,
       bytes.label() + ": it is not a .npy file of version 1, 2 or 3");
  const std::string length_bytes = take(start[6] == 1 ? 2 : 4);
  const std::size_t length = bits_of(length_bytes, false);
  NpyHeader header = HeaderParser(take(length), bytes).parse();
  header.data_offset = start.size() + length_bytes.size() + length;
  return header;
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
    const std::string_view item(first + (row * stride), field.size);
    if (decoder) {
      std::string text;
      decoder->append(item, true, text);
      block.texts.emplace_back(trimmed(text));
    } else if (field.kind == 'S') {
      block.texts.emplace_back(trimmed(item));
    } else if (field.kind == 'b') {
      block.texts.emplace_back(item[0] != 0 ? "true" : "false");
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
