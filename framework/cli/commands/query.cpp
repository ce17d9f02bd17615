#include "shell/shell.hpp"

namespace leaklab::cli {
namespace {

void read_numbers(const std::string& list, std::vector<double>& numbers) {
  if (split_list(list).empty()) throw BadInput("must be a list of numbers, not \"" + list + "\"");
  for (const std::string& item : split_list(list)) {
    item == "inf" || item == "-inf" ? numbers.push_back(std::stod(item)) : read_into(item, numbers);
  }
}

std::pair<double, double> bounds_from(const std::string& text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos) throw BadInput("must be LO:HI, not \"" + text + "\"");
  std::pair<double, double> bounds;
  read_into(text.substr(0, colon), bounds.first);
  read_into(text.substr(colon + 1), bounds.second);
  return bounds;
}

}  // namespace

int query(Shell& shell) {
  using Statistic = QueryRequest::Statistic;
  QueryRequest request;
  bool count = false;
  std::size_t statistics = 0;
  bool json = false;
  const auto statistic = [&](const char* name, Statistic which, const char* help) {
    shell.parsed(name, "COL", help, [&, which](const std::string& column) {
      request.statistic = which;
      request.column = column;
      ++statistics;
    });
  };
  shell.positional("DATA", request.data, "A data file, or - for standard input").required();
  shell.flag("count", count, "Count the rows");
  statistic("histogram", Statistic::histogram, "Count a column's values by --edges");
  statistic("sum", Statistic::sum, "The sum of a column");
  statistic("mean", Statistic::mean, "The mean of a column");
  statistic("variance", Statistic::variance, "The variance of a column");
  statistic("quantile", Statistic::quantile, "The quantiles --q of a column");
  const auto numbers = [&](const char* name, std::vector<double>& list, const char* help) {
    shell.parsed(name, "LIST", help, [&list](const std::string& text) { read_numbers(text, list); })
        .several();
  };
  numbers("edges", request.edges, "Of the bins; values beyond them are not counted");
  numbers("q", request.q, "From 0 to 1, sharing the epsilon; 0.5 by default");
  shell.value("grid", "STEP", request.grid, "Spacing of the values that a quantile can take");
  shell.parsed("bounds", "LO:HI", "Clamp values to these; never take them from the data",
               [&](const std::string& text) { request.bounds = bounds_from(text); });
  shell.parsed("unreadable", "VALUE|skip",
               "What a cell that is no number counts as, before clamping; 0 by default",
               [&](const std::string& text) {
                 request.unreadable = unknown;
                 if (text != "skip") read_into(text, request.unreadable);
               });
  shell.value("where", "TEST", request.where, "Only rows with COL=TEXT, COL>=NUMBER and the like");
  shell.value("by", "COL", request.by, "Answer for each of --groups in this column");
  shell.items("groups", "LIST", request.groups, "The groups; other rows are left out").several();
  shell.value("user", "COL", request.user, "Protect the person that this column names");
  shell.value("max-rows", "K", request.max_rows, "Use each person's first K rows");
  shell.value("epsilon", "E", request.epsilon, "What this query spends").required();
  shell.value("ledger", "FILE", request.ledger, "Charge the query to this ledger");
  shell.value("budget", "E", request.budget, "The total that a new ledger allows");
  shell.flag("json", json, "Print JSON");
  shell.flag("multiline", request.multiline,
             "Let quoted cells hold line breaks; safe only if every quote is closed");
  shell.table_flags(request.reading, false);
  if (!shell.parse()) return exit_done;
  if (statistics + (count ? 1 : 0) != 1) {
    throw BadInput("give one of --count, --histogram, --sum, --mean, --variance and --quantile");
  }

  Shell::note_signals();
  shell.print(shell.session().query(request), json);
  return exit_done;
}

int ledger(Shell& shell) {
  std::string file;
  bool json = false;
  shell.positional("FILE", file, "A ledger that `query --ledger` wrote").required();
  shell.flag("json", json, "Print JSON");
  if (!shell.parse()) return exit_done;

  Shell of_queries;  // whose flags a ledger speaks of
  query(of_queries);
  of_queries.print(shell.session().ledger(file), json);
  return exit_done;
}

}  // namespace leaklab::cli
