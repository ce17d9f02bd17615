#include "view/export.hpp"

#include <iostream>

#include "shell/command.hpp"
#include "store/side_by_side.hpp"
#include "store/store.hpp"

namespace leaklab::cli {
namespace {

class ExportCommand : public Command {
 public:
  std::string summary() const override { return "Print results as a tidy table, one row a number"; }

  void declare(Options& options) override {
    options.positional("FILE", file_, "A result file").required();
    options.choice("format", {"csv", "json"}, format_, "The format; csv by default");
  }

  int run(Session& /*session*/) override {
    const host::Results results = host::load_results(file_);
    const std::size_t absent = host::absent_cells({&results, 1});
    for (const std::string& caveat : host::absence_caveats(absent, results.cells.size()))
      warn(caveat);
    const auto write = format_ == "csv" ? &host::export_csv : &host::export_json;
    write(host::pointers_to(results.cells), std::cout);
    return exit_done;
  }

 private:
  std::string file_;
  std::string format_ = "csv";
};

}  // namespace

std::unique_ptr<Command> make_export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace leaklab::cli
