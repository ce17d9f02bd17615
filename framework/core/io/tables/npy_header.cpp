#include "tables/npy_header.hpp"

#include <fmt/format.h>
#include <leaklab/error.hpp>

#include <charconv>
#include <map>

#include "tables/limits.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

bool has_valid_size(const NpyField& field) {
  const std::size_t size = field.size;
  switch (field.kind) {
    case 'b':
      return size == 1;
    case 'i':
    case 'u':
      return size == 1 || size == 2 || size == 4 || size == 8;
    case 'f':
      return size == 2 || size == 4 || size == 8;
    case 'M':
      return size == 8 && field.ticks_a_day > 0;
    case 'S':
    case 'U':
    case 'V':
      return size > 0 && size <= max_cell_bytes;
    default:
      return false;
  }
}

double ticks_a_day(std::string_view unit) {
  static const std::map<std::string_view, double> ticks = {
      {"[D]", 1},      {"[h]", 24},     {"[m]", 1440},   {"[s]", 864e2},
      {"[ms]", 864e5}, {"[us]", 864e8}, {"[ns]", 864e11}};
  const auto found = ticks.find(unit);
  return found == ticks.end() ? 0 : found->second;
}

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

}  // namespace

NpyHeader read_npy_header(ByteInput& bytes) {
  const auto take = [&](std::size_t count) {
    std::string piece(std::min(count, max_row_bytes), '\0');
    if (bytes.read(piece.data(), piece.size()) < count) {
      throw BadInput(bytes.label() + ": the .npy header is damaged or cut short");
    }
    return piece;
  };
  const std::string start = take(8);
  if (!start.starts_with("\x93NUMPY") || start[6] < 1 || start[6] > 3) {
    throw BadInput(bytes.label() + ": it is not a .npy file of version 1, 2 or 3");
  }
  const std::string length_bytes = take(start[6] == 1 ? 2 : 4);
  std::size_t length = 0;
  for (auto byte = length_bytes.rbegin(); byte != length_bytes.rend(); ++byte) {
    length = (length << 8) | static_cast<unsigned char>(*byte);
  }
  NpyHeader header = HeaderParser(take(length), bytes).parse();
  header.data_offset = start.size() + length_bytes.size() + length;
  return header;
}

}  // namespace leaklab::tables
