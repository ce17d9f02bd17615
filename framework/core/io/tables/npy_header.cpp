#include "tables/npy_header.hpp"

#include <fmt/format.h>

#include <charconv>
#include <map>

#include "tables/format.hpp"
#include "tables/messages.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

bool has_valid_size(const NpyField& field) {
  const std::size_t size = field.size;
  if (field.kind == 'b') return size == 1;
  if (field.kind == 'i' || field.kind == 'u')
    return size == 1 || size == 2 || size == 4 || size == 8;
  if (field.kind == 'f') return size == 2 || size == 4 || size == 8;
  if (field.kind == 'M') return size == 8 && field.ticks_a_day > 0;
  const bool any_size = field.kind == 'S' || field.kind == 'U';
  return any_size && size > 0 && size <= max_cell_bytes;
}

// As in [ns], [M] or [15m]. One that is not known leaves no ticks.
void set_time_unit(NpyField& field, std::string_view unit) {
  static const std::map<std::string_view, std::pair<double, int>> units = {
      {"Y]", {1, 12}},       {"M]", {1, 1}},      {"W]", {1, 7}},     {"D]", {1, 1}},
      {"h]", {864e2, 3600}}, {"m]", {864e2, 60}}, {"s]", {864e2, 1}}, {"ms]", {864e5, 1}},
      {"us]", {864e8, 1}},   {"ns]", {864e11, 1}}};
  field.ticks_a_day = 0;
  if (!unit.starts_with('[')) return;
  int times = 1;
  const char* end = unit.data() + unit.size();
  const auto found = units.find({std::from_chars(unit.data() + 1, end, times).ptr, end});
  if (found == units.end() || times < 1) return;
  field.ticks_a_day = found->second.first;
  field.step = std::int64_t{found->second.second} * times;
  field.months = found->first == "Y]" || found->first == "M]";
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
        header_.shape = parse_shape();
      } else {
        refuse();
      }
      take(",");
    }
    std::erase_if(header_.fields, [](const NpyField& field) { return field.kind == 'V'; });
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

  std::vector<std::size_t> parse_shape() {
    std::vector<std::size_t> shape;
    expect("(");
    while (!take(")")) {
      const auto [end, error] =
          std::from_chars(rest_.data(), rest_.data() + rest_.size(), shape.emplace_back());
      if (error != std::errc()) refuse();
      rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
      take("L");
      take(",");
    }
    return shape;
  }

  // The last field holds several values a row.
  void repeat_field() {
    NpyField& field = header_.fields.back();
    std::size_t size = field.size;
    for (const std::size_t count : parse_shape()) {
      size = std::min(size * std::min(count, max_row_bytes + 1), max_row_bytes + 1);
    }
    header_.item_size = field.offset + size;
    field.refusal = fmt::format("{}: field {} holds several values a row; save flat fields",
                                file_.label(), file_.quoted(field.name));
  }

  void parse_fields() {
    header_.structured = take("[");
    if (!header_.structured) add_field("", quoted());
    while (header_.structured && !take("]")) {
      expect("(");
      const std::string_view name = quoted();
      expect(",");
      if (take("[")) {
        throw BadInput(fmt::format("{}: field {} holds records; save flat fields", file_.label(),
                                   file_.quoted(name)));
      }
      add_field(name, quoted());
      if (take(",")) repeat_field();
      expect(")");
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
    if (field.kind == 'M') set_time_unit(field, {unit, end});
    if (!has_valid_size(field)) {
      field.refusal = fmt::format(
          "{}: the type {} cannot be read; save booleans, numbers, dates or fixed-width text",
          file_.label(), file_.quoted(type));
    }
    // Objects are pickled, and so no other field lies where the header says.
    const bool sized = field.kind != 'O' && field.size <= max_row_bytes;
    if (!field.refusal.empty() && (!header_.structured || !sized)) throw BadInput(field.refusal);
    header_.item_size += field.size;
    header_.fields.push_back(std::move(field));
  }

  std::string_view rest_;
  const ByteInput& file_;
  NpyHeader header_;
};

}  // namespace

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

}  // namespace leaklab::tables
