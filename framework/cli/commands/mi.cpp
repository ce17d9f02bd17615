#include "shell/shell.hpp"

namespace leaklab::cli {
namespace {

// The options that both commands have, and all that follows them.
template <class Request>
int ask(Shell& shell, Request& request, Estimates (Session::*job)(const Request&) const) {
  bool json = false;
  shell.value("estimator", "NAME", request.estimator,
              "The estimator; " + request.estimator + " by default");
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
  Estimates found = (shell.session().*job)(request);
  for (std::string& warning : found.table_warnings) warning = shell.with_flags(warning);
  for (Estimates::Finding& finding : found.findings) {
    for (std::string& warning : finding.warnings) warning = shell.with_flags(warning);
  }
  shell.print(found, json);
  return exit_done;
}

}  // namespace

int mi(Shell& shell) {
  EstimateRequest request;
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
  shell.value("group", "COL", request.group,
              "The column that tells whose a row is, if some have many");
  shell.flag("serial", request.serial, "The rows, of each group, are in time order");
  shell.value("lag", "N", request.lag, "Take --a N rows before --b; any N but 0 implies --serial");
  return ask(shell, request, &Session::estimate);
}

int transfer(Shell& shell) {
  TransferRequest request;
  shell.positional("DATA", request.data, "A data file in time order, or - for standard input")
      .required();
  shell.items("from", "COLS", request.from, "The series that may drive the other").required();
  shell.items("to", "COLS", request.to, "The series that it may drive").required();
  shell.value("history", "H", request.history,
              "Past rows of --to and --given that are known; 1 by default");
  shell.value("lag", "L", request.lag, "How many rows earlier --from is taken; 1 by default");
  shell.items("given", "COLS", request.given, "Other series, whose past is known too");
  shell.value("group", "COL", request.group, "The column that tells several recordings apart");
  return ask(shell, request, &Session::transfer);
}

}  // namespace leaklab::cli
