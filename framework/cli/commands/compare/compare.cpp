#include <algorithm>
#include <iostream>

#include "shell/command.hpp"
#include "text/nearest.hpp"
#include "store/side_by_side.hpp"
#include "store/units.hpp"
#include "view/assurance.hpp"
#include "view/baseline.hpp"
#include "view/comparison.hpp"
#include "view/differences.hpp"
#include "view/formats.hpp"
#include "view/selection.hpp"
#include "text/text.hpp"

namespace leaklab::cli {
namespace {

using namespace host;

constexpr double default_tolerance = 0.001;

void require_metric(const CellList& cells, const std::string& metric) {
  std::vector<std::string> names;
  for (const CellResult* cell : cells) {
    for (const Row& row : cell->rows) {
      if (row.name == metric) return;
      if (std::ranges::count(names, row.name) == 0) names.push_back(row.name);
    }
  }
  throw BadInput("the results have no metric \"" + metric + "\"; " + nearest_of(metric, names));
}

class CompareCommand : public Command {
 public:
  std::string summary() const override {
    return "Compare estimators against the truth, and mechanisms by their frontier";
  }

  void declare(Options& options) override {
    options.positional("FILE", files_, "Result files").required();
    options.choice("format", {"text", "markdown", "csv", "latex"}, format_, "Text by default");
    options.value("where", "CONDITION", conditions_,
                  "Keep only some results: method=ksg,auto or 'source.rho>=0.6'");
    options.value("by", "COLUMNS", by_,
                  "One row for each value, pooling the rest: source.dim,samples");
    options.flag("long", options_.every_row, "One row for each metric of each method");
    options.value("utility", "METRIC", utility_, "Rank the frontier by this metric, highest first");
    options.value("loss", "METRIC", loss_, "Rank the frontier by this metric, lowest first");
    options.value("budgets", "LIST", budgets_, "Show the frontier at these leakages: 0.02,0.05");
    options.value("against", "NAME", against_,
                  "Show paired differences from this method or mechanism");
    options.value("baseline", "FILE", baseline_,
                  "Exit with 1 if an estimator got worse since these results");
    options.value("tolerance", "NATS", tolerance_,
                  "Growth of the error that --baseline allows; 0.001 by default");
  }

  int run(Session& /*session*/) override {
    check_flags();
    const Results results = selected();
    const CellList cells = pointers_to(results.cells);
    if (cells.empty()) warn("the results hold no finished cell");
    int status = exit_done;
    std::vector<std::string> caveats = results.caveats;
    if (baseline_) {
      // Conditions apply to the new results: the baseline may differ in what they name.
      Results earlier = load_side_by_side({*baseline_});
      convert_unit(earlier, information_unit(results));
      for (const std::string& caveat : earlier.caveats) caveats.push_back("baseline " + caveat);
      const BaselineReport report = against_baseline(cells, pointers_to(earlier.cells),
                                                     tolerance_.value_or(default_tolerance));
      print(report.tables, caveats);
      if (report.worse) std::cerr << "an estimator is worse than in " << *baseline_ << '\n';
      status = report.worse ? exit_failed : exit_done;
    } else {
      print(
          against_ ? paired_tables(cells, *against_) : comparison_tables(cells, options_for(cells)),
          caveats);
    }
    const std::string& notice = field(results.provenance, "notice");
    if (!notice.empty()) std::cerr << notice << '\n';
    return status;
  }

 private:
  void check_flags() const {
    if (utility_ && loss_) throw BadInput("give --utility or --loss, not both");
    if (against_ && baseline_) throw BadInput("give --against or --baseline, not both");
    const bool ranks = utility_ || loss_ || !budgets_.empty();
    if ((against_ || baseline_) && (ranks || !by_.empty() || options_.every_row)) {
      throw BadInput("--against and --baseline take only --where and --format beside them");
    }
    if (ranks && !by_.empty() && std::ranges::count(split_list(by_), "mechanism") == 0) {
      throw BadInput("--by shows the frontier only if its columns include mechanism");
    }
    if (tolerance_ && (!baseline_ || *tolerance_ < 0)) {
      throw BadInput("--tolerance goes with --baseline, and must be 0 or more nats");
    }
  }

  Results selected() const {
    Results results = load_side_by_side(files_);
    keep_where(results.cells, conditions_);
    if (results.cells.empty() && !conditions_.empty()) {
      throw BadInput("nothing in " + joined(files_) + " has " + joined(conditions_, " and "));
    }
    return results;
  }

  ComparisonOptions options_for(const CellList& cells) const {
    ComparisonOptions options = options_;
    options.by = split_list(by_);
    options.every_row = options.every_row || (format_ == "csv" && options.by.empty());
    if (const auto metric = loss_ ? loss_ : utility_) {
      require_metric(cells, *metric);
      options.frontier = {*metric, loss_.has_value()};
    }
    for (const std::string& text : split_list(budgets_)) {
      const auto budget = as_number(text);
      if (!budget) throw BadInput("--budgets must be a list of numbers, not \"" + budgets_ + "\"");
      options.frontier.budgets.push_back(*budget);
    }
    return options;
  }

  void print(std::vector<Table> tables, const std::vector<std::string>& caveats) const {
    if (!caveats.empty()) tables.insert(tables.begin(), caveat_table(caveats));
    if (format_ == "text") return print_tables(tables, std::cout);
    if (format_ == "markdown") return print_markdown(tables, std::cout);
    if (format_ == "latex") return print_latex(tables, std::cout);
    print_csv(tables, std::cout);
    for (const Table& table : tables) {
      for (const std::string& note : table.notes) {
        if (!note.starts_with('~')) std::cerr << terminal_text(note) << '\n';
      }
    }
  }

  std::vector<std::string> files_;
  std::string format_ = "text";
  std::vector<std::string> conditions_;
  std::string by_;
  ComparisonOptions options_;
  std::optional<std::string> utility_;
  std::optional<std::string> loss_;
  std::string budgets_;
  std::optional<std::string> against_;
  std::optional<std::string> baseline_;
  std::optional<double> tolerance_;
};

}  // namespace

std::unique_ptr<Command> make_compare_command() { return std::make_unique<CompareCommand>(); }

}  // namespace leaklab::cli
