#include "shell/command_line.hpp"

namespace leaklab::cli {
#define LEAKLAB_COMMAND(name) std::unique_ptr<Command> make_##name##_command();
#include "commands.inc"
#undef LEAKLAB_COMMAND
}  // namespace leaklab::cli

int main(int count, char** arguments) {
  leaklab::cli::Commands commands;
#define LEAKLAB_COMMAND(name) commands.emplace_back(#name, leaklab::cli::make_##name##_command());
#include "commands.inc"  // NOLINT(readability-duplicate-include)
#undef LEAKLAB_COMMAND
  return leaklab::cli::run_command_line(commands, {arguments + 1, arguments + count});
}
