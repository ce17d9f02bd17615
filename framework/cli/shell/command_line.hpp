// Parses the command line, runs the command and turns errors into an exit status.
#pragma once

#include "shell/command.hpp"

namespace leaklab::cli {

// What `work` gives, or after a message the status for what it throws.
int exit_status_of(const std::function<int()>& work);

int run_command_line(const Commands& commands, const std::vector<std::string>& arguments);

}  // namespace leaklab::cli
