#include "shell/plots.hpp"

namespace leaklab::cli {

int assess(Shell& shell) {
  AssessRequest request;
  bool json = false;
  PlotPlaces places;
  shell.positional("ORIGINAL", request.original, "The rows that the release was made from")
      .required();
  shell.positional("RELEASED", request.released, "The table to judge").required();
  shell.value("control", "FILE", request.control,
              "Other people of the same population, whom the release never saw");
  shell.items("secret", "COLS", request.secret,
              "What an attacker is after; each column in turn by default");
  shell.items("known", "COLS", request.known, "What an attacker has; all other columns by default");
  shell.items("columns", "COLS", request.columns, "The original's columns to read; all by default");
  shell.value("target", "COL", request.target, "A column that fidelity models");
  shell.value("confidence", "C", request.confidence, "Of all intervals at once; 0.95 by default");
  shell.value("exposed", "N", request.exposed, "How many rows to list; 10 by default");
  shell.value("record", "FILE.html", request.record, "Write one page for a review board");
  plot_flags(shell, places);
  shell.value("seed", "N", request.seed, "The seed; 1 by default");
  shell.jobs_flag();
  shell.flag("json", json, "Print JSON");
  shell.table_flags(request.reading, true, false);
  shell.timeout_flag();
  if (!shell.parse()) return exit_done;
  check_plot_places(places);

  Shell::note_signals();
  const Session session = shell.session();
  const Assessment found = session.assess(request);
  shell.print(found, json);
  write_record(session, found);
  write_plots(shell, session, found, places);
  return exit_done;
}

}  // namespace leaklab::cli
