#include "shell/options.hpp"

#include <boost/program_options.hpp>

#include <iomanip>
#include <iostream>

#include "text/nearest.hpp"
#include "text/text.hpp"

namespace leaklab::cli {
namespace {

using host::parses;
namespace po = boost::program_options;
using Takes = Option::Takes;
constexpr unsigned help_width = 100;

void describe(const Option& option, po::options_description& description) {
  if (option.takes == Takes::nothing) {
    description.add_options()(option.name.c_str(), option.help.c_str());
    return;
  }
  auto* value = po::value<std::vector<std::string>>()->value_name(option.placeholder);
  if (option.takes == Takes::several) value->multitoken();
  description.add_options()(option.name.c_str(), value, option.help.c_str());
}

std::vector<po::option> parse(const Options& options, const std::vector<std::string>& arguments) {
  po::options_description description;
  po::positional_options_description positions;
  std::vector<std::string> flags;
  for (const Option& option : options.list()) {
    describe(option, description);
    if (option.positional) {
      positions.add(option.name.c_str(), option.takes == Takes::repeated ? -1 : 1);
    } else {
      flags.push_back("--" + option.name);
    }
  }
  // With no short options, a value may start with a minus sign.
  namespace style = po::command_line_style;
  try {
    return po::command_line_parser(arguments)
        .options(description)
        .positional(positions)
        .style(style::allow_long | style::long_allow_adjacent | style::long_allow_next)
        .run()
        .options;
  } catch (const po::unknown_option& error) {
    const std::string typed = error.get_option_name();
    throw BadInput("there is no option " + typed + "; " + host::nearest_of(typed, flags));
  } catch (const po::error& error) {
    throw BadInput(error.what());
  }
}

void assign(const Options& options, const std::vector<po::option>& parsed) {
  std::set<std::string> seen;
  const auto shown = [](const Option& option) {
    return (option.positional ? "" : "--") + option.name;
  };
  for (const po::option& given : parsed) {
    const Option& option = *std::ranges::find(options.list(), given.string_key, &Option::name);
    if (!seen.insert(option.name).second && option.takes == Takes::one) {
      throw BadInput(shown(option) + " is given twice");
    }
    try {
      if (option.on_flag) option.on_flag();
      if (option.takes == Takes::nothing) option.assign("");
      for (const std::string& value : given.value) option.assign(value);
    } catch (const BadInput& error) {
      throw BadInput(shown(option) + " " + error.what());
    }
  }
  for (const Option& option : options.list()) {
    if (option.needed && !seen.contains(option.name)) {
      throw BadInput(shown(option) + " is missing: " + option.help);
    }
  }
}

// The text in the quotes that `open`, and where its item ends; nothing if they enclose no item.
std::optional<std::pair<std::string, std::size_t>> quoted_item(const std::string& list,
                                                               std::size_t open) {
  std::string text;
  for (std::size_t at = open + 1; at < list.size(); text += list[at++]) {
    if (list[at] != '"') continue;
    if (list[++at] == '"') continue;
    const std::size_t end = std::min(list.find_first_not_of(' ', at), list.size());
    if (text.empty() || (end < list.size() && list[end] != ',')) break;
    return std::pair(text, end);
  }
  return std::nullopt;
}

// Of a setting that several flags add to.
Value& entry(Settings& settings, const std::string& key) {
  const auto found = std::ranges::find(settings, key, &Settings::value_type::first);
  return found == settings.end() ? settings.emplace_back(key, Value()).second : found->second;
}

}  // namespace

void read_into(const std::string& text, std::filesystem::path& target) { target = text; }
void read_into(const std::string& text, Data& target) { target = text; }
void read_into(const std::string& text, Amount& target) { target = Amount::parse(text); }
void read_into(const std::string& text, std::string& target) { target = text; }

void read_into(const std::string& text, double& target) {
  const std::optional<double> number = host::as_number(text);
  if (!number) throw BadInput("must be a number, not \"" + text + "\"");
  target = *number;
}

void read_into(const std::string& text, std::size_t& target) {
  if (!parses(text, target)) throw BadInput("must be a whole number, not \"" + text + "\"");
}

void read_into(const std::string& text, std::int64_t& target) {
  if (!parses(text, target)) throw BadInput("must be a whole number, not \"" + text + "\"");
}

Option& Options::choice(const std::string& name, const std::vector<std::string>& words,
                        std::string& target, const std::string& help) {
  const auto assign = [&target, words](const std::string& text) {
    if (std::ranges::count(words, text) == 0) {
      throw BadInput("must be one of " + host::joined(words) + ", not \"" + text + "\"");
    }
    target = text;
  };
  return parsed(name, host::joined(words, "|"), help, assign);
}

void Options::read(const Words& arguments) const { assign(*this, parse(*this, arguments)); }

void Options::print_help(const std::string& command, const std::string& summary) const {
  std::string usage = "Usage: leaklab " + command;
  std::ostringstream arguments;
  po::options_description flags("Options", help_width, help_width / 2);
  for (const Option& option : list_) {
    if (!option.positional) {
      describe(option, flags);
      if (option.needed) usage += " --" + option.name + " " + option.placeholder;
      continue;
    }
    const std::string word = option.name + (option.takes == Takes::repeated ? "..." : "");
    usage += option.needed ? " " + word : " [" + word + "]";
    arguments << "  " << std::left << std::setw(10) << option.name << ' ' << option.help << '\n';
  }
  std::cout << usage << " [OPTIONS]\n\n" << summary << ".\n\n";
  if (!arguments.str().empty()) std::cout << "Arguments:\n" << arguments.str() << '\n';
  std::cout << flags;
}

std::vector<std::string> split_list(const std::string& list) {
  std::vector<std::string> names;
  for (std::size_t start = 0; start <= list.size();) {
    std::size_t end = std::min(list.find(',', start), list.size());
    std::string name = list.substr(start, end - start);
    name.erase(0, name.find_first_not_of(' '));
    name.erase(name.find_last_not_of(' ') + 1);
    if (name.starts_with('"') || name.starts_with("!\"")) {
      if (const auto quoted = quoted_item(list, list.find('"', start))) {
        name = (name.starts_with('!') ? "!" : "") + quoted->first;
        end = quoted->second;
      }
    }
    if (!name.empty()) names.push_back(name);
    start = end + 1;
  }
  return names;
}

void Options::table_flags(Settings& reading, bool typed, bool with_missing) {
  const auto setting = [&](const std::string& flag, const char* placeholder, const char* help) {
    std::string key = flag;
    std::ranges::replace(key, '-', '_');
    parsed(flag, placeholder, help,
           [&reading, key](const std::string& text) { reading.emplace_back(key, text); });
  };
  const auto add_type = [&reading](const std::string& text) {
    const std::size_t equals = text.rfind('=');
    if (equals == std::string::npos) throw BadInput("must be COL=TYPE, not \"" + text + "\"");
    const std::string column = text.substr(0, equals);
    const auto quoted = column.starts_with('"') ? quoted_item(column, 0) : std::nullopt;
    const bool is_quoted = quoted && quoted->second == column.size();
    entry(reading, "types").set(is_quoted ? quoted->first : column, text.substr(equals + 1));
  };
  if (typed) {
    parsed("type", "COL=TYPE", "Read columns as continuous, integer, categorical or time", add_type)
        .takes = Option::Takes::repeated;
  }
  if (typed && with_missing) {
    setting("missing", "pass|keep|drop",
            "A gap's row is left out of the estimates that use it, unless `keep` counts the gap; "
            "`audit` always counts it");
  }
  setting("delimiter", "NAME", "Between cells: comma, semicolon, tab, pipe, space or whitespace");
  setting("decimal", "NAME", "The decimal mark: point or comma");
  setting("header", "BOOL", "Whether a row names the columns; if not, they are named 1, 2, ...");
  setting("encoding", "NAME", "The text encoding, such as utf-8 or windows-1251");
  setting("skip", "N", "Lines to ignore above the header");
  setting("first-line", "N", "Ignore the rows above this line, such as a row of units");
  setting("last-line", "N", "Ignore all below this line, such as footnotes");
  setting("dates", "ORDER", "The order in a date like 01/02/2024: dmy or mdy");
  setting("dataset", "NAME", "The dataset or group to read in an HDF5 file");
  setting("sheet", "NAME", "The sheet to read in a workbook");
  setting("read-as", "FORMAT",
          "The file's format: csv, jsonl, parquet, feather, xlsx, npy or hdf5");
  setting("comment", "CHAR", "Ignore the lines that start with this character");
  parsed("na", "TEXT", "A text or number that stands for a missing value; may be repeated",
         [&reading](const std::string& text) {
           Value& marks = entry(reading, "na");
           std::vector<Value> all = marks.items();
           all.emplace_back(text);
           marks = Value::list(all);
         })
      .takes = Option::Takes::repeated;
}

}  // namespace leaklab::cli
