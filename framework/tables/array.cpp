#include "tables/array.hpp"

#include <fmt/format.h>
#include <leaklab/error.hpp>

#include <array>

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
});

}  // namespace

std::unique_ptr<Array> open_array(ByteInput& bytes, const Format& format) {
  if (bytes.evidence() == Evidence::name) {
    const std::string name = ascii_lower(bytes.path());
    if (name.ends_with(".npy") || name.ends_with(".npy.gz")) return open_npy(bytes);
    return name.ends_with(".h5") || name.ends_with(".hdf5") ? open_hdf5(bytes, format) : nullptr;
  }
  const std::string_view start = bytes.peek(16);
  if (start.starts_with(npy_magic)) return open_npy(bytes);
  if (format.dataset || start.starts_with(hdf5_magic)) return open_hdf5(bytes, format);
  for (const Foreign& foreign : foreign_files) {
    if (start.starts_with(foreign.magic)) {
      throw BadInput(fmt::format("{}: it is {}", bytes.label(), foreign.what));
    }
  }
  return nullptr;
}

}  // namespace leaklab::tables
