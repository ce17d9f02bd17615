#include "shell/plots.hpp"

namespace leaklab::cli {
namespace {

// Such as -5..5 or 1,2,4..8.
void read_lags(const std::string& list, std::vector<std::int64_t>& lags) {
  constexpr std::uint64_t longest_range = 1'000'000;
  for (const std::string& item : split_list(list)) {
    const std::size_t dots = item.find("..");
    std::int64_t first = 0;
    read_into(item.substr(0, dots), first);
    std::int64_t last = first;
    if (dots != std::string::npos) read_into(item.substr(dots + 2), last);
    if (last < first) throw BadInput("must have ranges that go up, and " + item + " does not");
    if (static_cast<std::uint64_t>(last) - static_cast<std::uint64_t>(first) > longest_range)
      throw BadInput("has too long a range: " + item);
    while (first < last) lags.push_back(first++);
    lags.push_back(last);
  }
  if (lags.empty()) throw BadInput("needs a lag");
}

// The options that both commands have, and all that follows them.
template <class Request>
int ask(Shell& shell, Request& request, Estimates (Session::*job)(const Request&) const) {
  bool json = false;
  PlotPlaces places;
  shell.parsed("lags", "LIST", "An estimate at each of these lags: 1..20 or 1,2,4",
               [&](const std::string& list) { read_lags(list, request.lags); });
  shell.value("estimator", "NAME", request.estimator,
              "The estimator; " + request.estimator + " by default");
  shell.value("set", "KEY=VALUE", request.overrides, "Set a parameter of the estimator");
  shell.value("permutations", "N", request.permutations,
              "Test against independence, with N shuffles");
  shell.choice("unit", {"nats", "bits"}, request.unit, "The unit; nats by default");
  shell.value("seed", "N", request.seed, "The seed; 1 by default");
  shell.jobs_flag();
  shell.flag("json", json, "Print JSON");
  plot_flags(shell, places);
  shell.table_flags(request.reading, true);
  shell.timeout_flag();
  if (!shell.parse()) return exit_done;
  check_plot_places(places);

  Shell::note_signals();
  const Session session = shell.session();
  Estimates found = (session.*job)(request);
  for (std::string& warning : found.table_warnings) warning = shell.with_flags(warning);
  for (Estimates::Finding& finding : found.findings) {
    for (std::string& warning : finding.warnings) warning = shell.with_flags(warning);
  }
  shell.print(found, json);
  write_plots(shell, session, found, places);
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
