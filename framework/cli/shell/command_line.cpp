#include "shell/command_line.hpp"

#include <unistd.h>
#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/positional_options.hpp>
#include <boost/program_options/value_semantic.hpp>

#include <algorithm>
#include <csignal>
#include <iomanip>
#include <iostream>
#include <set>
#include <sstream>

#include "shell/supervised.hpp"
#include "text/nearest.hpp"
#include "tables/service.hpp"

namespace leaklab::cli {
namespace {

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

void print_help(const std::string& name, const Command& command, const Options& options) {
  std::string usage = "Usage: leaklab " + name;
  std::ostringstream arguments;
  po::options_description flags("Options", help_width, help_width / 2);
  for (const Option& option : options.list()) {
    if (!option.positional) {
      describe(option, flags);
      if (option.needed) usage += " --" + option.name + " " + option.placeholder;
      continue;
    }
    const std::string word = option.name + (option.takes == Takes::repeated ? "..." : "");
    usage += option.needed ? " " + word : " [" + word + "]";
    arguments << "  " << std::left << std::setw(10) << option.name << ' ' << option.help << '\n';
  }
  std::cout << usage << " [OPTIONS]\n\n" << command.summary() << ".\n\n";
  if (!arguments.str().empty()) std::cout << "Arguments:\n" << arguments.str() << '\n';
  std::cout << flags;
}

void print_overview(std::ostream& out, const Commands& commands) {
  out << "Usage: leaklab COMMAND [OPTIONS]\n\n"
         "How much does a data release leak, and what is it still good for?\n\nCommands:\n";
  for (const auto& [name, command] : commands) {
    out << "  " << std::left << std::setw(12) << name << command->summary() << '\n';
  }
  out << "\nEvery command takes --help and --plugin-path DIR. --version prints the version.\n"
         "Exit status: 0 done, 1 a cell failed or a budget was refused, 2 bad usage, spec or data."
         "\n";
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

std::vector<std::filesystem::path> user_folders(const std::vector<std::string>& flagged) {
  std::vector<std::filesystem::path> folders(flagged.begin(), flagged.end());
  const char* listed = std::getenv("LEAKLAB_PLUGIN_PATH");
  std::istringstream list(listed == nullptr ? "" : listed);
  for (std::string folder; std::getline(list, folder, ':');) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

// A command's --timeout, whatever else it limits, holds for loading a library too.
double seconds_to_load(const std::vector<po::option>& parsed) {
  double seconds = 300;
  const auto given = std::ranges::find(parsed, "timeout", &po::option::string_key);
  if (given != parsed.end()) read_into(given->value.front(), seconds);
  return seconds;
}

int dispatch(const Commands& commands, const std::string& name,
             const std::vector<std::string>& arguments) {
  const auto found = std::ranges::find(commands, name, &Commands::value_type::first);
  if (found == commands.end()) {
    std::vector<std::string> names;
    for (const auto& command : commands) names.push_back(command.first);
    throw BadInput("there is no command \"" + name + "\"; " + host::nearest_of(name, names));
  }
  Command& command = *found->second;
  Options options;
  command.declare(options);
  std::vector<std::string> plugin_path;
  bool help = std::ranges::count(arguments, "-h") + std::ranges::count(arguments, "--help") > 0;
  options.value("plugin-path", "DIR", plugin_path, "Look for plugins here first");
  options.flag("help", help, "Show this help");
  if (help) {
    print_help(name, command, options);
    return exit_done;
  }
  const std::vector<po::option> parsed = parse(options, arguments);
  assign(options, parsed);

  const auto users = user_folders(plugin_path);
  auto folders = users;
  folders.push_back(host::program_file().parent_path().parent_path() / LEAKLAB_PLUGIN_FOLDER);
  host::PluginHost host(folders, &warn);
  host.lend(LEAKLAB_SERVICE_TABLE_READER, tables::reader_service());
  Session session{host, users, commands};
  const LoadRehearsal rehearsal(folders.back(), seconds_to_load(parsed));
  const int status = exit_status_of([&] { return command.run(session); });
  if (!rehearsal.needed()) return status;
  // A library's destructors could still exit, crash or hang.
  std::fflush(nullptr);
  _exit(status);
}

int run_arguments(const Commands& commands, const std::vector<std::string>& arguments) {
  if (arguments.empty()) {
    print_overview(std::cerr, commands);
    return exit_bad_input;
  }
  const std::string& first = arguments.front();
  if (first == "--help" || first == "-h" || first == "help") {
    if (arguments.size() > 1) return dispatch(commands, arguments[1], {"--help"});
    print_overview(std::cout, commands);
    return exit_done;
  }
  if (first == "--version") {
    std::cout << "leaklab " LEAKLAB_VERSION " (plugin ABI " << LEAKLAB_ABI_VERSION << ")\n";
    return exit_done;
  }
  return dispatch(commands, first, {arguments.begin() + 1, arguments.end()});
}

int report(const std::exception& error, int status) {
  std::cerr << "error: " << error.what() << '\n';
  return status;
}

}  // namespace

int exit_status_of(const std::function<int()>& work) {
  try {
    const int status = work();
    if (std::cout.flush()) return status;
    std::cout.clear();  // so that it is said once
    throw std::runtime_error("cannot write to standard output");
  } catch (const BadInput& error) {
    return report(error, exit_bad_input);
  } catch (const Skipped& error) {
    return report(error, exit_bad_input);
  } catch (const std::bad_alloc&) {
    return report(std::runtime_error("out of memory"), exit_failed);
  } catch (const std::exception& error) {
    return report(error, exit_failed);
  }
}

int run_command_line(const Commands& commands, const std::vector<std::string>& arguments) {
  std::signal(SIGXFSZ, SIG_IGN);  // a file too large is then an error that can be explained
  return exit_status_of([&] { return run_arguments(commands, arguments); });
}

}  // namespace leaklab::cli
