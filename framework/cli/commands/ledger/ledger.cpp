#include "ledger/ledger.hpp"

#include <iostream>

#include "shell/command.hpp"
#include "evidence/words.hpp"
#include "text/nearest.hpp"
#include "view/table.hpp"
#include "text/text.hpp"

namespace leaklab::cli {
namespace {

using namespace host;

void print_json(const ledger::Ledger& book) {
  std::vector<std::string> queries;
  queries.reserve(book.entries.size());
  for (const ledger::Entry& entry : book.entries) {
    queries.push_back("{\"epsilon\": " + entry.epsilon.text() + ", \"time\": " +
                      json_text(entry.time) + ", \"query\": " + json_text(entry.query) + "}");
  }
  std::cout << "{\"budget\": " << book.budget.text() << ", \"spent\": " << book.spent().text()
            << ", \"remaining\": " << book.remaining().text() << ", \"queries\": ["
            << joined(queries) << "]}\n";
}

void print_text(const ledger::Ledger& book) {
  Table table{"Budget " + book.budget.text() + ", spent " + book.spent().text() + ", remaining " +
                  book.remaining().text(),
              {"time", "query", "epsilon"},
              2};
  for (const ledger::Entry& entry : book.entries) {
    table.rows.push_back({entry.time, entry.query, entry.epsilon.text()});
  }
  table.notes.push_back(
      "These answers together: " +
      epsilon_text(book.spent().text(), "", proof_for(Evidence::Unit::unstated, "")) +
      ", if all had the same --user or none had one.");
  print_tables({table}, std::cout);
}

class LedgerCommand : public Command {
 public:
  std::string summary() const override { return "List what was spent of a privacy budget"; }

  void declare(Options& options) override {
    options.positional("FILE", file_, "A ledger that `query --ledger` wrote").required();
    options.flag("json", json_, "Print JSON");
  }

  int run(Session& /*session*/) override {
    (json_ ? print_json : print_text)(ledger::read_ledger(file_));
    return exit_done;
  }

 private:
  std::string file_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_ledger_command() { return std::make_unique<LedgerCommand>(); }

}  // namespace leaklab::cli
