// Feeds arbitrary bytes to every parser of data files: delimited text, numbers, dates, encodings
// and .npy. The first byte picks the options. Beyond crashes, it checks that a frame is sound and
// that streamed rows are independent of each other.
#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>

#include "tables/array.hpp"
#include "tables/read_table.hpp"
#include "tables/stream_rows.hpp"
#include "tables/text_input.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {

// The HDF5 library parses those files, not we.
std::unique_ptr<Array> open_hdf5(const ByteInput& /*bytes*/, const Format& /*format*/) {
  throw BadInput("HDF5 is not fuzzed");
}

bool opens_as_hdf5(const ByteInput& /*bytes*/) { return false; }

namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

std::string as_file(std::string_view bytes) {
  static const int file = memfd_create("table", 0);
  require(ftruncate(file, 0) == 0);
  require(pwrite(file, bytes.data(), bytes.size(), 0) == static_cast<ssize_t>(bytes.size()));
  return "/proc/self/fd/" + std::to_string(file);
}

TableOptions options_of(unsigned choice) {
  TableOptions options;
  options.memory_limit = 16 * mebibyte;
  if ((choice & 4U) != 0) options.missing = Missing::keep;
  if ((choice & 8U) != 0) options.format.header = false;
  switch (choice >> 4U) {
    case 1:
      options.format.delimiter = ' ';
      break;
    case 2:
      options.format.decimal = ',';
      break;
    case 3:
      options.format.encoding = "CP932";
      break;
    case 4:
      options.format.dates = DateOrder::month_first;
      break;
    case 5:
      options.format.skip = 1;
      break;
    case 6:
      options.types = {{"1", "integer"}};
      break;
    case 7:
      options.types = {{"1", "time"}};
      break;
    case 8:
      options.format.last_line = 3;
      break;
    default:
      break;
  }
  return options;
}

void check_loading(std::string_view bytes, const TableOptions& options) {
  Recorder recorder;
  Context context(nullptr, recorder, Random(1), 1);
  const Frame table = read_table(as_file(bytes), options, context);
  require(table.rows() > 0);
  for (const ColumnView column : table) {
    require(is_utf8(column.name()));
    for (const std::string& level : column.levels()) require(is_utf8(level));
    for (const double value : column.values()) {
      require(std::isfinite(value));
      require(column.type() == ColumnType::continuous || value == std::floor(value));
      require(!column.categorical() || value < static_cast<double>(column.level_count()));
    }
  }
}

using Rows = std::vector<std::pair<Key, std::optional<double>>>;

void stream(std::string_view bytes, const StreamOptions& options, Rows& rows) {
  RowStream input(as_file(bytes), options);
  while (input.next()) rows.emplace_back(input[0].key(), input[1].number());
}

// No exception is caught here: no row may cause one.
void check_independence(std::string_view bytes, Format format) {
  format.skip.reset();
  format.last_line.reset();
  const std::string separator(1, format.delimiter.value_or(','));
  const std::string header = format.header == false ? "" : "1" + separator + "2\n";
  const std::size_t cut = std::min(bytes.find('\n', bytes.size() / 2), bytes.size());
  Rows whole;
  Rows parts;
  stream(header + std::string(bytes), {{"1", "2"}, format}, whole);
  stream(header + std::string(bytes.substr(0, cut)), {{"1", "2"}, format}, parts);
  stream(header + std::string(bytes.substr(cut)), {{"1", "2"}, format}, parts);
  require(whole == parts);
}

void check(unsigned choice, std::string_view bytes) {
  const TableOptions options = options_of(choice);
  if (choice % 4 == 3) {
    check_independence(bytes, options.format);
    return;
  }
  try {
    if (choice % 4 < 2) {
      check_loading(bytes, options);
      return;
    }
    require(is_utf8(read_text(as_file(bytes))));
    Rows rows;
    stream(bytes, {{"1", "2"}, options.format, (choice & 4U) != 0}, rows);
  } catch (const BadInput& refusal) {
    require(is_utf8(refusal.what()));
  }
}

}  // namespace
}  // namespace leaklab::tables

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size > 0)
    leaklab::tables::check(data[0], {reinterpret_cast<const char*>(data) + 1, size - 1});
  return 0;
}
