// The flags with which a command is told how to read a data file.
#pragma once

#include "shell/command.hpp"

namespace leaklab::cli {

// --delimiter, --decimal and the rest, into a table for tables::format_from().
void declare_format_flags(Options& options, Value& settings);

// Those, --type and --missing, into a table for tables::table_options_from().
void declare_table_flags(Options& options, Value& settings);

}  // namespace leaklab::cli
