// Parses the command line, runs the command and turns errors into an exit status.
#pragma once

#include "cli/command.hpp"

namespace leaklab::cli {

int run_command_line(const Commands& commands, const std::vector<std::string>& arguments);

}  // namespace leaklab::cli
