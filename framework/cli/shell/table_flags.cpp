// The flags with which a command is told how to read a data file.
#include "shell/options.hpp"

namespace leaklab::cli {

void Options::table_flags(Settings& reading, bool typed) {
  const auto setting = [&](const std::string& flag, const char* placeholder, const char* help) {
    std::string key = flag;
    std::ranges::replace(key, '-', '_');
    parsed(flag, placeholder, help,
           [&reading, key](const std::string& text) { reading.emplace_back(key, text); });
  };
  const auto add_type = [&reading](const std::string& text) {
    const std::size_t equals = text.rfind('=');
    if (equals == std::string::npos) throw BadInput("must be COL=TYPE, not \"" + text + "\"");
    auto types = std::ranges::find(reading, "types", &Settings::value_type::first);
    if (types == reading.end()) types = reading.emplace(types, "types", Value());
    types->second.set(text.substr(0, equals), text.substr(equals + 1));
  };
  if (typed) {
    parsed("type", "COL=TYPE", "Read a column as continuous, integer, categorical or time",
           add_type)
        .takes = Option::Takes::repeated;
    setting("missing", "drop|keep",
            "Drop rows that miss a value (the default), or make missing a category");
  }
  setting("delimiter", "NAME", "Between cells: comma, semicolon, tab, pipe or space");
  setting("decimal", "NAME", "The decimal mark: point or comma");
  setting("header", "BOOL", "Whether a row names the columns; if not, they are named 1, 2, ...");
  setting("encoding", "NAME", "The text encoding, such as utf-8 or windows-1251");
  setting("skip", "N", "Lines to ignore above the header");
  setting("first-line", "N", "Ignore the rows above this line, such as a row of units");
  setting("last-line", "N", "Ignore all below this line, such as footnotes");
  setting("dates", "ORDER", "The order in a date like 01/02/2024: dmy or mdy");
  setting("dataset", "NAME", "The dataset or group to read in an HDF5 file");
}

}  // namespace leaklab::cli
