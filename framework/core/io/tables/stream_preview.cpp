#include "tables/stream_preview.hpp"

#include <cctype>

#include "tables/array.hpp"
#include "tables/messages.hpp"
#include "tables/stream_header.hpp"

namespace leaklab::tables {
namespace {

// Gives the positions of the columns.
std::vector<std::size_t> preview_text(ByteInput& bytes, const StreamOptions& options,
                                      StreamPreview& preview) {
  TextInput input(bytes, options.format.encoding);
  QueryPreview::Reading& reading = preview.reading;
  reading.format = "text";
  reading.encoding = input.encoding().empty() ? "UTF-8" : input.encoding();
  if (input.encoding().empty()) {
    reading.notes.emplace_back("Any cell that is not UTF-8 is read as Windows-1252.");
  }
  if (options.columns.empty()) {
    if (options.format.delimiter) reading.delimiter = delimiter_word(*options.format.delimiter);
    reading.notes.emplace_back(
        options.format.header == false
            ? "There is no header, and each line that is not blank counts."
            : "No column is named, so the first line that is not blank or passed over is taken for "
              "the header, unseen.");
    return {};
  }
  const StreamHeader header = read_stream_header(input, options, Look::free);
  preview.format.delimiter = header.delimiter;
  reading.delimiter = delimiter_word(header.delimiter);
  if (header.line > 0) reading.header_line = header.line;
  if (header.line == 0) reading.notes.emplace_back("There is no header: columns go by position.");
  if (header.by_blanks) {
    reading.notes.emplace_back(
        "A line whose numbers are set apart by spaces is split at all whitespace instead, and its "
        "columns are counted so.");
  }
  return header.selected.positions;
}

}  // namespace

StreamPreview preview_stream(const Data& data, const StreamOptions& options) {
  require_usable(options);
  StreamPreview preview{{data.name(), ""}, options.format};
  const OpenTable table(data, options.format, clue_for(options), Privacy::guarded, options.columns);
  std::vector<std::size_t> positions;
  if (table.array) {
    preview.reading.format = table.array->kind;
    positions = select_in_array(table.array->header, options).positions;
    table.array->read(positions, 0, 0);
    preview.reading.notes = table.array->warnings;
    for (std::string rule : table.rules) {
      rule.front() = static_cast<char>(std::toupper(rule.front()));
      preview.reading.notes.push_back(rule + '.');
    }
  } else {
    StreamOptions of_text = options;
    of_text.format = preview.format = table.format;
    positions = preview_text(*table.bytes, of_text, preview);
    if (table.format.of_sheet) {
      preview.reading.format = "xlsx";
      preview.reading.delimiter = preview.reading.encoding = "";
      preview.reading.notes.erase(preview.reading.notes.begin());  // that on the encoding
    }
  }
  for (std::size_t i = 0; i < options.columns.size(); ++i) {
    preview.reading.columns.push_back({options.columns[i], positions[i] + 1});
  }
  return preview;
}

}  // namespace leaklab::tables
