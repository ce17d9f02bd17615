#include "store/merge.hpp"

#include <iostream>

#include "shell/command.hpp"

namespace leaklab::cli {
namespace {

class MergeCommand : public Command {
 public:
  std::string summary() const override {
    return "Join shards or runs, refusing cells that conflict";
  }

  void declare(Options& options) override {
    options.positional("FILE", files_, "Result files").required();
    options.value("out", "FILE", out_, "The joined file; cells already in it stay").required();
  }

  int run(Session& /*session*/) override {
    const std::size_t cells = host::merge_files(files_, out_);
    std::cerr << out_ << ": " << cells << " cells\n";
    return exit_done;
  }

 private:
  std::vector<std::string> files_;
  std::string out_;
};

}  // namespace

std::unique_ptr<Command> make_merge_command() { return std::make_unique<MergeCommand>(); }

}  // namespace leaklab::cli
