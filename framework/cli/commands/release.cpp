#include "shell/shell.hpp"

namespace leaklab::cli {

int release(Shell& shell) {
  ReleaseRequest request;
  bool json = false;
  shell.positional("SPEC", request.spec.file, "A spec with one table and one mechanism");
  shell
      .value("out", "FILE", request.out,
             "The file to write: CSV, or Parquet if it ends in .parquet")
      .required();
  shell.flag("keep-order", request.keep_order, "Do not shuffle the rows; their order can leak");
  shell.value("max-leakage", "E", request.max_leakage, "A budget to verify, in the spec's unit");
  shell.flag("certify", request.certify,
             "Hold the budget for the rows' population, and not only for the table");
  shell.flag("json", json, "Print the statement as JSON");
  shell.value("record", "FILE.html", request.record, "Write one page for a review board");
  shell.value("save-fit", "FILE", request.save_fit,
              "Save the fitted mechanism, which is sensitive");
  shell.value("load-fit", "FILE", request.load_fit, "Use a saved fit on this spec's rows");
  shell.value("from", "RESULTS", request.from, "Take the spec from these results, with --cell");
  shell.value("cell", "ID", request.cell,
              "Release the mechanism of this cell, fitted as it was there");
  shell.value("set", "KEY=VALUE", request.spec.overrides, "Change the spec, as for `run`");
  shell.jobs_flag();
  shell.flag("allow-commands", request.spec.allow_commands,
             "Let the spec run the programs and Python plugins that it names");
  shell.timeout_flag();
  if (!shell.parse()) return exit_done;

  Shell::note_signals();
  const Session session = shell.session();
  const Release made = session.release(request);
  if (!made.refusal.empty()) shell.print(made, std::cerr);
  if (json || made.refusal.empty()) shell.print(made, json);
  write_record(session, made);
  return made.refusal.empty() ? exit_done : exit_failed;
}

}  // namespace leaklab::cli
