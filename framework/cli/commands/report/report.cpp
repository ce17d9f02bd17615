#include "report/report.hpp"

#include <iostream>

#include "shell/command.hpp"
#include "store/side_by_side.hpp"

namespace leaklab::cli {
namespace {

class ReportCommand : public Command {
 public:
  std::string summary() const override {
    return "Plot results on one HTML page that works offline";
  }

  void declare(Options& options) override {
    options.positional("FILE", files_, "Result files").required();
    options.value("out", "FILE.html", out_, "The page; beside the first result file by default");
  }

  int run(Session& /*session*/) override {
    using std::filesystem::path;
    const path out = out_ ? path(*out_) : path(files_.front()).replace_extension(".html");
    // So that a slip cannot replace results or data.
    if (out.extension() != ".html" && out.extension() != ".htm") {
      throw BadInput("--out must end in .html, and \"" + out.string() + "\" does not");
    }
    host::require_plotting();
    const host::Results results = host::load_side_by_side(files_);
    if (results.cells.empty()) warn("the results hold no finished cell");
    host::write_report(host::pointers_to(results.cells), results.provenance, results.caveats, out);
    for (const std::string& caveat : results.caveats) warn(caveat);
    std::cerr << "wrote " << out.string() << '\n';
    const std::string& notice = host::field(results.provenance, "notice");
    if (!notice.empty()) std::cerr << notice << '\n';
    return exit_done;
  }

 private:
  std::vector<std::string> files_;
  std::optional<std::string> out_;
};

}  // namespace

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace leaklab::cli
