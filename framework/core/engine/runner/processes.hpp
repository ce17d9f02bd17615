// Ending a process that ran plugins, and saying how it went wrong.
#pragma once

#include <sys/types.h>

#include <string>

namespace leaklab::host {

// Asks without reaping, so that the process group keeps its number until it is killed.
bool has_ended(pid_t process);

// Kills the process with the group that it leads, and gives its status as waitpid() does.
int end_group(pid_t process);

std::string death_text(int status);
std::string timeout_text(double seconds);

}  // namespace leaklab::host
