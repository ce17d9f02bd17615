#include <utility>

#include "shell/shell.hpp"
#include "text/nearest.hpp"
#include "text/text.hpp"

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

// --by and --groups, in the order in which they were given.
class KeyFlags {
 public:
  void declare(Shell& shell) {
    shell
        .parsed("by", "COL",
                "Answer for each of --groups in this column; repeat both for more keys",
                [this](const std::string& column) { keys_.push_back(column); })
        .takes = Option::Takes::repeated;
    Option& groups = shell.parsed("groups", "LIST", "The groups; other rows are left out",
                                  [this](const std::string& list) { add_groups(list); });
    groups.several().on_flag = [this] { lists_.push_back({keys_.size(), {}}); };
  }

  bool given() const { return !keys_.empty() || !lists_.empty(); }

  void assign_to(QueryRequest& request) const {
    const std::vector<Grouping> keys = paired();
    if (keys.empty()) {
      if (!lists_.empty()) request.groups = lists_.front().groups;  // which the library refuses
      return;
    }
    request.by = keys.front().column;
    request.groups = keys.front().groups;
    request.then_by.assign(keys.begin() + 1, keys.end());
  }

 private:
  struct List {
    std::size_t keys_before;
    Words groups;
  };

  // An item in double quotes may hold commas.
  void add_groups(const std::string& list) {
    std::string open;
    for (std::size_t start = 0; start <= list.size();) {
      const std::size_t end = std::min(list.find(',', start), list.size());
      open += list.substr(start, end - start);
      start = end + 1;
      open.erase(0, open.find_first_not_of(' '));
      const bool quoted = open.starts_with('"');
      if (quoted && std::ranges::count(open, '"') % 2 == 1 && end < list.size()) {
        open += ',';
        continue;
      }
      open.erase(open.find_last_not_of(' ') + 1);
      if (quoted && open.size() > 1 && open.ends_with('"')) {
        open = open.substr(1, open.size() - 2);
        host::replace_all(open, "\"\"", "\"");
      }
      if (!open.empty()) lists_.back().groups.push_back(std::exchange(open, {}));
    }
  }

  // With one --groups for each name in it, A,B is two keys; otherwise it is one column's name.
  std::vector<Grouping> paired() const {
    std::vector<Grouping> keys;
    Words names = split_list(host::joined(keys_, ","));
    if (names.size() != lists_.size() || keys_.size() == lists_.size()) names = keys_;
    for (const std::string& name : names) keys.push_back({name, {}});
    for (std::size_t i = 0; i < lists_.size() && !keys.empty(); ++i) {
      const std::size_t before = std::max<std::size_t>(lists_[i].keys_before, 1) - 1;
      Words& groups = keys[keys.size() == lists_.size() ? i : before].groups;
      groups.insert(groups.end(), lists_[i].groups.begin(), lists_[i].groups.end());
    }
    return keys;
  }

  Words keys_;
  std::vector<List> lists_;
};

// `asked` counts the statistics that are named.
void declare_statistics(Shell& shell, QueryRequest& request, std::size_t& asked) {
  using Statistic = QueryRequest::Statistic;
  const auto statistic = [&](const char* name, Statistic which, const char* help) {
    shell.parsed(name, "COL", help, [&request, &asked, which](const std::string& column) {
      request.statistic = which;
      request.column = column;
      ++asked;
    });
  };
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
               [&request](const std::string& text) { request.bounds = bounds_from(text); });
  shell.parsed("unreadable", "VALUE|skip",
               "What a cell that is no number counts as, before clamping; 0 by default",
               [&request](const std::string& text) {
                 request.unreadable = unknown;
                 if (text != "skip") read_into(text, request.unreadable);
               });
  shell.value("where", "TEST", request.where,
              "Only rows with COL=TEXT, COL>=NUMBER, COL in A,B and the like");
}

bool describes_statistic(const QueryRequest& flags) {
  return flags.bounds || flags.grid || flags.unreadable || !flags.edges.empty() ||
         !flags.q.empty() || !flags.where.empty();
}

// A flag wins over the file's key.
QueryPlan with_flags_applied(QueryPlan plan, const QueryRequest& flags) {
  if (!flags.data.in_memory()) plan.data = flags.data;
  if (flags.epsilon > Amount()) plan.epsilon = flags.epsilon;
  if (flags.user) plan.user = flags.user;
  if (flags.max_rows) plan.max_rows = flags.max_rows;
  if (flags.ledger) plan.ledger = flags.ledger;
  if (flags.budget) plan.budget = flags.budget;
  plan.multiline = plan.multiline || flags.multiline;
  plan.reading.insert(plan.reading.end(), flags.reading.begin(), flags.reading.end());
  if (plan.data.in_memory()) {
    throw BadInput(R"(the table is missing: set "data" in the plan, or give DATA --plan FILE)");
  }
  if (plan.epsilon == Amount()) {
    throw BadInput(R"(--epsilon is missing, and the plan sets no "epsilon")");
  }
  return plan;
}

}  // namespace

int query(Shell& shell) {
  QueryRequest request;
  KeyFlags keys;
  std::optional<std::filesystem::path> plan_file;
  std::size_t statistics = 0;
  bool count = false;
  bool dry_run = false;
  bool json = false;
  shell.positional("DATA", request.data, "A data file, - for standard input, or a plan, FILE.toml");
  shell.flag("count", count, "Count the rows");
  declare_statistics(shell, request, statistics);
  keys.declare(shell);
  shell.value("plan", "FILE", plan_file, "A TOML file of statistics that share the epsilon");
  shell.value("user", "COL", request.user, "Protect the person that this column names");
  shell.value("max-rows", "K", request.max_rows, "Use each person's first K rows");
  shell.value("epsilon", "E", request.epsilon, "What this query spends; needed unless a plan says");
  shell.value("ledger", "FILE", request.ledger, "Charge the query to this ledger");
  shell.value("budget", "E", request.budget, "The total that a new ledger allows");
  shell.flag("dry-run", dry_run, "Show how the header is read and the expected errors, at no cost");
  shell.flag("json", json, "Print JSON");
  shell.flag("multiline", request.multiline,
             "Let quoted cells hold line breaks; safe only if every quote is closed");
  shell.table_flags(request.reading, false);
  if (!shell.parse()) return exit_done;
  statistics += count ? 1 : 0;
  if (!plan_file && request.data.name().ends_with(".toml")) {
    plan_file = std::exchange(request.data, {}).name();
  }

  const Session session = shell.session();
  if (plan_file) {
    if (statistics > 0 || keys.given() || describes_statistic(request)) {
      throw BadInput("with a plan, each statistic and its settings go in " + plan_file->string());
    }
    const QueryPlan plan = with_flags_applied(session.load_plan(*plan_file), request);
    Shell::note_signals();
    dry_run ? shell.print(session.preview_plan(plan), json)
            : shell.print(session.query_plan(plan), json);
    return exit_done;
  }
  if (request.data.in_memory()) throw BadInput("DATA is missing: a data file, or a plan");
  if (request.epsilon == Amount()) throw BadInput("--epsilon is missing: What this query spends");
  if (statistics != 1) {
    throw BadInput(
        "give one of --count, --histogram, --sum, --mean, --variance and --quantile; for several, "
        "--plan");
  }
  keys.assign_to(request);
  Shell::note_signals();
  try {
    dry_run ? shell.print(session.preview(request), json)
            : shell.print(session.query(request), json);
  } catch (const BadInput& error) {
    const std::string by = request.by.value_or("");
    const std::string message = error.what();
    if (by.find(',') == by.npos || message.find('"' + by + '"') == message.npos) throw;
    throw BadInput(message + ". For several keys in --by, give one --groups for each");
  }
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
