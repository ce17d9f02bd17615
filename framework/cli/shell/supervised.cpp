#include "shell/supervised.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iostream>

#include "shell/command_line.hpp"
#include "shell/supervisor.hpp"
#include "loader/loading.hpp"

namespace leaklab::cli {
namespace {

class SupervisedCommand : public Command {
 public:
  explicit SupervisedCommand(std::unique_ptr<Command> inner) : inner_(std::move(inner)) {}

  std::string summary() const override { return inner_->summary(); }

  void declare(Options& options) override {
    inner_->declare(options);
    options.value("timeout", "S", timeout_, "Seconds it may take; 3600 by default, 0 for any");
  }

  int run(Session& session) override {
    if (timeout_ < 0) throw BadInput("--timeout must be 0 or more seconds");
    const Ending ending =
        supervise([&] { return exit_status_of([&] { return inner_->run(session); }); }, timeout_);
    if (!ending.failure.empty()) throw std::runtime_error(ending.failure);
    if (ending.signal == 0) return ending.status;
    if (ending.signal != SIGPIPE) std::cerr << "stopped\n";
    return 128 + ending.signal;
  }

 private:
  std::unique_ptr<Command> inner_;
  double timeout_ = 3600;
};

void rehearse_loading(const std::filesystem::path& file, double seconds) {
  const Ending ending = supervise(
      [&] {
        try {
          host::open_plugin(file);
        } catch (const std::exception&) {
          return exit_bad_input;  // the real loading will say why
        }
        return exit_done;
      },
      seconds);
  if (ending.signal != 0) std::raise(ending.signal);
  if (ending.signal == 0 && ending.failure.empty()) return;
  throw std::runtime_error("while loading " + file.string() + ": " +
                           (ending.signal != 0 ? "stopped" : ending.failure));
}

}  // namespace

std::unique_ptr<Command> supervised(std::unique_ptr<Command> command) {
  return std::make_unique<SupervisedCommand>(std::move(command));
}

LoadRehearsal::LoadRehearsal(std::filesystem::path bundled, double seconds) {
  host::load_guard() = [this, bundled = std::move(bundled), seconds,
                        process = getpid()](const std::filesystem::path& file) {
    // Every process that this one forks is watched already.
    if (getpid() != process) return;
    const bool foreign = file.parent_path() != bundled;
    needed_ = needed_ || foreign;
    // A short limit that is meant for cells must leave LibTorch the time to load.
    rehearse_loading(file, foreign || seconds == 0 ? seconds : std::max(seconds, 60.0));
  };
}

LoadRehearsal::~LoadRehearsal() { host::load_guard() = nullptr; }

}  // namespace leaklab::cli
