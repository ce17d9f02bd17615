#include "shell/shell.hpp"

namespace leaklab::cli {

int mi(Shell& shell) {
  EstimateRequest request;
  bool json = false;
  shell.positional("DATA", request.data, "A data file, or - for standard input").required();
  shell.items("a", "COLS", request.a, "One side's columns; all others by default");
  shell.items("b", "COLS", request.b, "The other side's columns");
  shell.items("given", "COLS", request.given, "Columns that the attacker already knows");
  shell.flag("each", request.each, "Rank every column of --a by itself against --b");
  shell.flag("pairs", request.pairs, "With --each, rank every two columns together as well");
  shell.flag("matrix", request.matrix, "Every column of --a against every other, or each of --b");
  shell.parsed("select", "K", "Choose the K columns of --a that together tell most of --b",
               [&](const std::string& text) {
                 read_into(text, request.select);
                 if (request.select == 0) throw BadInput("must be at least 1");
               });
  shell.value("estimator", "NAME", request.estimator, "The estimator; auto by default");
  shell.value("set", "KEY=VALUE", request.overrides, "Set a parameter of the estimator");
  shell.value("permutations", "N", request.permutations,
              "Test against independence, with N shuffles");
  shell.choice("unit", {"nats", "bits"}, request.unit, "The unit; nats by default");
  shell.value("seed", "N", request.seed, "The seed; 1 by default");
  shell.jobs_flag();
  shell.flag("json", json, "Print JSON");
  shell.table_flags(request.reading, true);
  shell.timeout_flag();
  if (!shell.parse()) return exit_done;

  Shell::note_signals();
  Estimates found = shell.session().estimate(request);
  for (std::string& warning : found.table_warnings) warning = shell.with_flags(warning);
  shell.print(found, json);
  return exit_done;
}

}  // namespace leaklab::cli
