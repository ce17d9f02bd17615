#include <algorithm>
#include <iostream>

#include "cli/command.hpp"
#include "loader/nearest.hpp"
#include "store/merge.hpp"
#include "view/comparison.hpp"

namespace leaklab::cli {
namespace {

using namespace host;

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
    options.flag("long", options_.every_row, "One row for each metric of each method");
    options.value("utility", "METRIC", utility_, "Rank the frontier by this metric, highest first");
    options.value("loss", "METRIC", loss_, "Rank the frontier by this metric, lowest first");
    options.value("budgets", "LIST", budgets_, "Show the frontier at these leakages: 0.02,0.05");
  }

  int run(Session& /*session*/) override {
    if (utility_ && loss_) throw BadInput("give --utility or --loss, not both");
    const Results results = load_side_by_side(files_);
    const CellList cells = pointers_to(results.cells);
    if (const auto metric = loss_ ? loss_ : utility_) {
      require_metric(cells, *metric);
      options_.frontier = {*metric, loss_.has_value()};
    }
    for (const std::string& text : split_list(budgets_)) {
      const auto budget = as_number(text);
      if (!budget) throw BadInput("--budgets must be a list of numbers, not \"" + budgets_ + "\"");
      options_.frontier.budgets.push_back(*budget);
    }
    if (cells.empty()) warn("the results hold no finished cell");
    print_tables(comparison_tables(cells, options_), std::cout);
    const std::string& notice = field(results.provenance, "notice");
    if (!notice.empty()) std::cerr << notice << '\n';
    return exit_done;
  }

 private:
  std::vector<std::string> files_;
  ComparisonOptions options_;
  std::optional<std::string> utility_;
  std::optional<std::string> loss_;
  std::string budgets_;
};

}  // namespace

std::unique_ptr<Command> make_compare_command() { return std::make_unique<CompareCommand>(); }

}  // namespace leaklab::cli
