#include "shell/shell.hpp"

namespace leaklab::cli {

int apply(Shell& shell) {
  ApplyRequest request;
  shell.positional("FIT", request.fit_file, "A file from `release --save-fit`").required();
  shell.positional("DATA", request.data, "A data file with the columns that the fit read")
      .required();
  shell
      .value("out", "FILE", request.out,
             "The file to write: CSV, or Parquet if it ends in .parquet")
      .required();
  shell.items("carry", "COLS", request.carry, "Columns, such as ids, to copy as they are");
  shell.flag("keep-order", request.keep_order, "Do not shuffle the rows; their order can leak");
  shell.jobs_flag();
  shell.flag("allow-commands", request.allow_commands,
             "Let the fit run the programs and Python plugins that it names");
  shell.table_flags(request.reading, false);
  shell.timeout_flag();
  if (!shell.parse()) return exit_done;

  Shell::note_signals();
  shell.print(shell.session().apply(request));
  return exit_done;
}

}  // namespace leaklab::cli
