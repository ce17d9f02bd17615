#include "tables/array.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>
#include <fstream>

#include "data/columns.hpp"
#include "tables/messages.hpp"
#include "tables/numbers.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr std::string_view hdf5_magic = "\x89HDF\r\n\x1A\n";

struct Foreign {
  std::string_view magic;
  const char* what;
};

constexpr auto foreign_files = std::to_array<Foreign>({
    {"PK\x03\x04", "a zip archive, as .xlsx, .ods and .npz files are; unpack it or save it as CSV"},
    {"\xD0\xCF\x11\xE0", "an old Excel workbook; save it as CSV"},
    {"PAR1\x15", "a Parquet file; save it as CSV"},
    {"ARROW1\0"sv, "an Arrow file; save it as CSV"},
    {"SQLite format 3\0"sv, "an SQLite database; export the table as CSV"},
    {"%PDF-", "a PDF document; save the table as CSV"},
    {"{\\rtf", "rich text; save it as plain text"},
    {"<?xml ", "XML; save the table as CSV"},
    {"<!DOCTYPE", "a web page, perhaps from a failed download"},
    {"[{\"", "JSON; save the table as CSV"},
    {"{\"", "JSON; save the table as CSV"},
    {"BZh91AY", "packed with bzip2; unpack it, or use gzip"},
    {"\xFD"
     "7zXZ",
     "packed with xz; unpack it, or use gzip"},
    {"\x28\xB5\x2F\xFD", "packed with zstd; unpack it, or use gzip"},
    {"\x1F\x8B", "packed twice; unpack it once"},
    {"\0\0\0\0\0\0\0\0"sv, "no text; HDF5 must be a whole file, not packed or piped"},
});

bool is_named(const ByteInput& bytes, std::initializer_list<std::string_view> endings) {
  const std::string name = ascii_lower(bytes.path());
  return std::ranges::any_of(endings, [&](auto ending) { return name.ends_with(ending); });
}

bool is_named_hdf5(const ByteInput& bytes) { return is_named(bytes, {".h5", ".hdf5", ".hdf"}); }

// HDF5 may start after a user block of 512, 1024, 2048, ... bytes.
bool has_user_block(const ByteInput& bytes) {
  if (bytes.file_size() == 0 || bytes.path() == "-") return false;
  std::ifstream file(bytes.path(), std::ios::binary);
  std::string found(hdf5_magic.size(), '\0');
  for (std::streamoff offset = 512; file.seekg(offset); offset *= 2) {
    if (file.read(found.data(), std::ssize(found)) && found == hdf5_magic) return true;
  }
  return false;
}

// A row of text could hold the signature at such a place, so that alone decides nothing.
std::unique_ptr<Array> open_after_user_block(const ByteInput& bytes, const Format& format) {
  if (is_named(bytes, {".csv", ".tsv", ".txt"}) || !has_user_block(bytes)) return nullptr;
  return is_named_hdf5(bytes) || opens_as_hdf5(bytes) ? open_hdf5(bytes, format) : nullptr;
}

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

std::unique_ptr<Array> open_array(ByteInput& bytes, const Format& format) {
  if (bytes.clue() == Clue::name) {
    if (is_named(bytes, {".npy", ".npy.gz"})) return open_npy(bytes);
    return format.dataset || is_named_hdf5(bytes) ? open_hdf5(bytes, format) : nullptr;
  }
  const std::string_view start = bytes.peek(16);
  if (start.starts_with(npy_magic)) return open_npy(bytes);
  if (format.dataset || start.starts_with(hdf5_magic)) return open_hdf5(bytes, format);
  if (auto array = open_after_user_block(bytes, format)) return array;
  for (const Foreign& foreign : foreign_files) {
    need(!start.starts_with(foreign.magic), "{}: it is {}", bytes.label(), foreign.what);
  }
  return nullptr;
}

class MemoryArray : public Array {
 public:
  explicit MemoryArray(Data data) : data_(std::move(data)) {
    kind = "memory";
    header.where = data_.name();
    need(!data_.columns().empty(), "{}: it has no columns", header.where);
    for (const Data::Column& column : data_.columns()) {
      if (column.type == Data::Type::category) header.categorical.push_back(header.names.size());
      header.add(name_of(column.name));
      rows = column.rows();
      row_bytes += sizeof(std::string);
    }
  }

  std::vector<Block> read(const std::vector<std::size_t>& columns, std::size_t first,
                          std::size_t count) override {
    std::vector<Block> blocks;
    for (const std::size_t position : columns) {
      const Data::Column& column = data_.columns()[position];
      host::require_readable(column, header.where);
      Block block{.type = column.type, .ticks_a_day = column.ticks_a_day};
      for (std::size_t row = first; row < first + count; ++row) {
        if (column.has_texts()) block.texts.push_back(column.texts[row]);
        if (!column.has_texts()) block.numbers.push_back(column.numbers[row]);
        if (column.has_wholes()) block.wholes.push_back(column.wholes[row]);
      }
      blocks.push_back(std::move(block));
    }
    return blocks;
  }

 private:
  Data data_;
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

OpenTable::OpenTable(const Data& data, const Format& format, Clue clue, Privacy privacy)
    : bytes(data.in_memory() ? nullptr : std::make_unique<ByteInput>(data.name(), clue, privacy)),
      array(bytes ? open_array(*bytes, format) : std::make_unique<MemoryArray>(data)) {}

}  // namespace leaklab::tables
