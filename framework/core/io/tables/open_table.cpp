// Tells what kind of file a table is, by its name or its first bytes.
#include <fmt/format.h>

#include <array>
#include <fstream>

#include "tables/array.hpp"
#include "tables/messages.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

using namespace std::string_view_literals;

enum class FileKind : std::uint8_t { text, npy, hdf5, parquet, feather, json_lines, workbook };

struct KindSign {
  std::string_view sign;
  FileKind kind;
};

constexpr std::string_view hdf5_magic = "\x89HDF\r\n\x1A\n";

constexpr auto first_bytes = [] {
  using enum FileKind;
  return std::to_array<KindSign>({{"\x93NUMPY", npy},
                                  {hdf5_magic, hdf5},
                                  {"PAR1\x15", parquet},
                                  {"ARROW1\0"sv, feather},
                                  {"\xFF\xFF\xFF\xFF", feather},
                                  {"PK\x03\x04", workbook}});
}();

constexpr auto name_endings = [] {
  using enum FileKind;
  return std::to_array<KindSign>({{".npy", npy},
                                  {".h5", hdf5},
                                  {".hdf5", hdf5},
                                  {".hdf", hdf5},
                                  {".parquet", parquet},
                                  {".pq", parquet},
                                  {".feather", feather},
                                  {".arrow", feather},
                                  {".arrows", feather},
                                  {".jsonl", json_lines},
                                  {".ndjson", json_lines},
                                  {".xlsx", workbook},
                                  {".xlsm", workbook}});
}();

struct Foreign {
  std::string_view magic;
  const char* what;
};

constexpr auto foreign_files = std::to_array<Foreign>({
    {"\xD0\xCF\x11\xE0", "an old or encrypted Excel workbook; save it as plain .xlsx or CSV"},
    {"SQLite format 3\0"sv, "an SQLite database; export the table as CSV"},
    {"%PDF-", "a PDF document; save the table as CSV"},
    {"{\\rtf", "rich text; save it as plain text"},
    {"<?xml ", "XML; save the table as CSV"},
    {"<!DOCTYPE", "a web page, perhaps from a failed download"},
    {"FEA1\0"sv, "a file of Feather's first version; save it as version 2"},
    {"PARE\x15", "an encrypted Parquet file; save it unencrypted"},
    {"[{\"", "a JSON array; save it as JSON lines, with one object on each line"},
    {"BZh91AY", "packed with bzip2; unpack it, or use gzip"},
    {"\xFD"
     "7zXZ",
     "packed with xz; unpack it, or use gzip"},
    {"\x28\xB5\x2F\xFD", "packed with zstd; unpack it, or use gzip"},
    {"\x1F\x8B", "packed twice; unpack it once"},
    {"\0\0\0\0\0\0\0\0"sv, "no text; HDF5 must be a whole file, not packed or piped"},
});

FileKind kind_by_name(const std::string& path) {
  std::string name = ascii_lower(path);
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  for (const KindSign& ending : name_endings) {
    if (name.ends_with(ending.sign)) return ending.kind;
  }
  return FileKind::text;
}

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
bool is_hdf5_after_user_block(const ByteInput& bytes) {
  const std::string name = ascii_lower(bytes.path());
  if (name.ends_with(".csv") || name.ends_with(".tsv") || name.ends_with(".txt")) return false;
  return has_user_block(bytes) && (kind_by_name(name) == FileKind::hdf5 || opens_as_hdf5(bytes));
}

// Any object does, so that no key or value has a say.
bool starts_json_object(std::string_view start) {
  if (start.starts_with("\uFEFF")) start.remove_prefix(3);
  start = trimmed(start);
  if (!start.starts_with('{')) return false;
  start = trimmed(start.substr(1));
  return start.starts_with('"') || start.starts_with('}');
}

FileKind named_kind(const std::string& path, const Format& format) {
  return kind_by_name(format.read_as ? '.' + *format.read_as : path);
}

FileKind kind_of(ByteInput& bytes, const Format& format) {
  const FileKind named = named_kind(bytes.path(), format);
  if (format.read_as) return named;
  if (bytes.clue() == Clue::content) {
    const std::string_view start = bytes.peek(64);
    for (const KindSign& magic : first_bytes) {
      if (start.starts_with(magic.sign)) return magic.kind;
    }
    // With no column chunk, or a Bloom filter before the first, the fifth byte is another.
    if (named == FileKind::parquet && start.starts_with("PAR1")) return named;
    if (starts_json_object(start)) {
      need(!bytes.guarded(),
           "{}: it starts as JSON lines do, which the private reader knows only by a name that "
           "ends in .jsonl, or by {}",
           bytes.label(), setting("read_as", "jsonl"));
      return FileKind::json_lines;
    }
    if (format.dataset || is_hdf5_after_user_block(bytes)) return FileKind::hdf5;
    for (const Foreign& foreign : foreign_files) {
      need(!start.starts_with(foreign.magic), "{}: it is {}", bytes.label(), foreign.what);
    }
    return named == FileKind::json_lines ? named : FileKind::text;
  }
  if (named != FileKind::text) return named;
  if (format.sheet) return FileKind::workbook;
  return format.dataset ? FileKind::hdf5 : FileKind::text;
}

// To ignore a choice of lines is to use rows that the user meant to leave out. Arrays and tables in
// memory only warn of that, since specs and programs that make such a choice must still run.
void check_text_settings(Array& array, const Format& format) {
  struct Setting {
    const char* key;
    bool idle;
    bool chooses_lines;
  };
  const bool lineless = !array.is_text;
  for (const auto& [key, idle, chooses_lines] :
       {Setting{"skip", lineless && format.skip.value_or(0) > 0, true},
        {"first_line", lineless && format.first_line, true},
        {"last_line", lineless && format.last_line, true},
        {"encoding", lineless && format.encoding, false},
        {"delimiter", format.delimiter.has_value(), false},
        {"comment", format.comment.has_value(), false}}) {
    if (!idle) continue;
    need(!chooses_lines || !array.has_nulls,
         "{}: {} has no lines, and so no ‹{}›; save just the rows that you want",
         array.header.where, array.kind, key);
    array.warnings.push_back(
        fmt::format("{}: ‹{}› is for delimited text, and has no effect", array.header.where, key));
  }
}

std::vector<std::string> private_rules(FileKind kind) {
  if (kind == FileKind::json_lines) {
    return {
        "there is no header, so no name can be checked: one that is misspelt, or in another "
        "letter case than its key, is a column of gaps"};
  }
  if (kind == FileKind::parquet || kind == FileKind::feather) {
    return {"a text like NA, N/A or null is missing, as a null is"};
  }
  return {};
}

}  // namespace

OpenTable::OpenTable(const Data& data, Format stated, Clue clue, Privacy privacy,
                     const std::vector<std::string>& asked)
    : format(std::move(stated)) {
  if (data.in_memory()) {
    array = open_memory(data, format, privacy);
    check_text_settings(*array, format);
    return;
  }
  // The first bytes of JSON lines are a person's.
  if (privacy == Privacy::guarded && named_kind(data.name(), format) == FileKind::json_lines) {
    clue = Clue::name;
  }
  bytes = std::make_unique<ByteInput>(data.name(), clue, privacy);
  const FileKind kind = kind_of(*bytes, format);
  need(kind == FileKind::workbook || !format.sheet,
       "{}: it is no .xlsx workbook, and so has no ‹sheet›", bytes->label());
  if (kind == FileKind::npy) array = open_npy(*bytes);
  if (kind == FileKind::hdf5) array = open_hdf5(*bytes, format);
  if (kind == FileKind::parquet) array = open_parquet(*bytes, format);
  if (kind == FileKind::feather) array = open_feather(*bytes, format);
  if (kind == FileKind::json_lines) array = open_json_lines(*bytes, format, asked);
  if (kind == FileKind::workbook) open_sheet(*bytes, format);
  if (array) check_text_settings(*array, format);
  rules = private_rules(kind);
}

}  // namespace leaklab::tables
