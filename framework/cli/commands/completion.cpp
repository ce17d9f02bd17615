// Writes a completion script for bash from the options that the commands declare.
#include <algorithm>
#include <iostream>

#include "shell/shell.hpp"

namespace leaklab::cli {
namespace {

// The words of a placeholder such as "csv|json"; none leaves the shell to offer files.
std::string choices_of(const Option& option) {
  std::string words = option.placeholder;
  if (words.find('|') == std::string::npos) return "";
  std::ranges::replace(words, '|', ' ');
  return words;
}

void print_command(const Command& command) {
  const std::string name = command.name;
  Shell options;
  command.run(options);
  std::string flags;
  std::cout << "    " << name << ")\n      case $previous in\n";
  for (const Option& option : options.list()) {
    if (!option.positional) flags += "--" + option.name + " ";
    if (choices_of(option).empty()) continue;
    std::cout << "        " << (option.positional ? name : "--" + option.name) << ") words='"
              << choices_of(option) << "' ;;\n";
  }
  std::cout << "      esac\n      flags='" << flags << "' ;;\n";
}

}  // namespace

int completion(Shell& shell) {
  if (!shell.parse()) return exit_done;
  std::cout << "_leaklab() {\n"
               "  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]}\n"
               "  local words='' flags='--help --version'\n"
               "  if [ \"$COMP_CWORD\" = 1 ]; then\n    words='";
  for (const Command& command : commands()) std::cout << command.name << ' ';
  std::cout << "help'\n  else case ${COMP_WORDS[1]} in\n";
  for (const Command& command : commands()) print_command(command);
  std::cout << "  esac fi\n"
               "  case $current in -*) words=$flags ;; esac\n"
               "  COMPREPLY=($(compgen -W \"$words\" -- \"$current\"))\n"
               "}\n"
               "complete -o default -F _leaklab leaklab\n";
  return exit_done;
}

}  // namespace leaklab::cli
