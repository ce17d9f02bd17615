// Writes a completion script for bash from the options that the commands declare.
#include <algorithm>
#include <iostream>

#include "shell/command.hpp"

namespace leaklab::cli {
namespace {

// The words of a placeholder such as "csv|json"; none leaves the shell to offer files.
std::string choices_of(const Option& option) {
  std::string words = option.placeholder;
  if (words.find('|') == std::string::npos) return "";
  std::ranges::replace(words, '|', ' ');
  return words;
}

void print_command(const std::string& name, Command& command) {
  Options options;
  command.declare(options);
  std::string flags;
  std::cout << "    " << name << ")\n      case $previous in\n";
  for (const Option& option : options.list()) {
    if (!option.positional) flags += "--" + option.name + " ";
    if (choices_of(option).empty()) continue;
    std::cout << "        " << (option.positional ? name : "--" + option.name) << ") words='"
              << choices_of(option) << "' ;;\n";
  }
  std::cout << "      esac\n      flags='" << flags << "--plugin-path --help' ;;\n";
}

class CompletionCommand : public Command {
 public:
  std::string summary() const override { return "Print a completion script for bash"; }

  void declare(Options& /*options*/) override {}

  int run(Session& session) override {
    std::cout << "_leaklab() {\n"
                 "  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]}\n"
                 "  local words='' flags='--help --version'\n"
                 "  if [ \"$COMP_CWORD\" = 1 ]; then\n    words='";
    for (const auto& [name, command] : session.commands) std::cout << name << ' ';
    std::cout << "help'\n  else case ${COMP_WORDS[1]} in\n";
    for (const auto& [name, command] : session.commands) print_command(name, *command);
    std::cout << "  esac fi\n"
                 "  case $current in -*) words=$flags ;; esac\n"
                 "  COMPREPLY=($(compgen -W \"$words\" -- \"$current\"))\n"
                 "}\n"
                 "complete -o default -F _leaklab leaklab\n";
    return exit_done;
  }
};

}  // namespace

std::unique_ptr<Command> make_completion_command() { return std::make_unique<CompletionCommand>(); }

}  // namespace leaklab::cli
