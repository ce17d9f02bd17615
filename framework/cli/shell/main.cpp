// Finds the command, and turns what it throws into a message and an exit status.
#include <csignal>
#include <iomanip>

#include "shell/shell.hpp"
#include "text/nearest.hpp"

namespace leaklab::cli {
namespace {

void print_overview(std::ostream& out) {
  out << "Usage: leaklab COMMAND [OPTIONS]\n\n"
         "How much does a data release leak, and what is it still good for?\n\nCommands:\n";
  for (const Command& command : commands()) {
    out << "  " << std::left << std::setw(12) << command.name << command.summary << '\n';
  }
  out << "\nEvery command takes --help and --plugin-path DIR. --version prints the version.\n"
         "Exit status: 0 done, 1 a cell failed or a budget was refused, 2 bad usage, spec or data."
         "\n";
}

const Command& command_named(const std::string& name) {
  Words names;
  for (const Command& command : commands()) {
    if (names.emplace_back(command.name) == name) return command;
  }
  throw BadInput("there is no command \"" + name + "\"; " + host::nearest_of(name, names));
}

int dispatch(const Words& words, Shell& shell) {
  const auto is_help = [](const std::string& word) { return word == "--help" || word == "-h"; };
  const bool help_first = !words.empty() && (is_help(words[0]) || words[0] == "help");
  if (words.empty() || (help_first && words.size() == 1)) {
    print_overview(help_first ? std::cout : std::cerr);
    return help_first ? exit_done : exit_bad_input;
  }
  if (words[0] == "--version") {
    std::cout << "leaklab " LEAKLAB_VERSION " (plugin ABI " << LEAKLAB_ABI_VERSION << ")\n";
    return exit_done;
  }
  const Command& command = command_named(words[help_first ? 1 : 0]);
  if (!help_first && std::ranges::none_of(words, is_help)) return command.run(shell);
  Shell declared;
  command.run(declared);
  declared.print_help(command.name, command.summary);
  return exit_done;
}

int exit_status_of(const Words& words) {
  Shell shell(Words(words.begin() + (words.empty() ? 0 : 1), words.end()));
  const auto fail = [&](const std::string& reason, int status) {
    // A signal can also show as the error of a call that it broke off.
    shell.say(Shell::noted_signal() != 0 ? "stopped" : "error: " + reason);
    return Shell::noted_signal() != 0 ? 128 + Shell::noted_signal() : status;
  };
  try {
    const int status = dispatch(words, shell);
    return std::cout.flush() ? status : fail("cannot write to standard output", exit_failed);
  } catch (const BadInput& error) {
    return fail(error.what(), exit_bad_input);
  } catch (const Skipped& error) {
    return fail(error.what(), exit_bad_input);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", exit_failed);
  } catch (const std::exception& error) {
    return fail(error.what(), exit_failed);
  }
}

}  // namespace

const std::vector<Command>& commands() {
  static const std::vector<Command> all{
      {"apply", &apply, "Release other rows, which need no secret, with a saved fit"},
      {"assess", &assess, "Judge the risk and the fidelity of a table that anyone released"},
      {"audit", &audit, "Test a claim of differential privacy"},
      {"compare", &compare,
       "Compare estimators against the truth, and mechanisms by their frontier"},
      {"completion", &completion, "Print a completion script for bash"},
      {"export", &export_results, "Print results as a tidy table, one row a number"},
      {"ledger", &ledger, "List what was spent of a privacy budget"},
      {"merge", &merge, "Join shards or runs, refusing cells that conflict"},
      {"mi", &mi, "Estimate the mutual information between columns of a data file"},
      {"plugins", &plugins, "List, show, start or check plugins"},
      {"query", &query, "Answer a question about a table with differential privacy"},
      {"release", &release, "Apply a spec's mechanism to its table, if the budget is met"},
      {"report", &report, "Plot results on one HTML page that works offline"},
      {"run", &run, "Run the missing cells of a spec, and print the comparison"},
      {"transfer", &transfer, "Estimate the transfer entropy from one series to another"}};
  return all;
}

}  // namespace leaklab::cli

int main(int count, char** arguments) {
  std::signal(SIGXFSZ, SIG_IGN);  // a file too large is then an error that can be explained
  std::signal(SIGCHLD, SIG_DFL);  // if ignored, it would take a worker's status away
  return leaklab::cli::exit_status_of({arguments + 1, arguments + count});
}
