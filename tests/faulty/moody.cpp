// An estimator that gives a random number from its stream, or misbehaves as it is told to.
#include <unistd.h>
#include <leaklab/plugin.hpp>

#include <csignal>
#include <fstream>
#include <iostream>

namespace {

using namespace leaklab;

class Moody {
 public:
  static constexpr auto name = "moody";
  static constexpr auto summary = "Misbehaves on request";

  void declare(Parameters& parameters) {
    parameters.add("mood", mood_, "What to do")
        .one_of({"fine", "throw", "crash", "exit", "hang", "nan", "print", "hoard", "spawn"});
    parameters.add("pause", pause_, "Seconds to take").at_least(0);
    parameters.add("log", log_, "A file that gets a line, the process's number, for each estimate");
    parameters.add("unless", unless_, "A file whose presence makes it behave");
  }

  Estimate estimate(FrameView a, FrameView b, Context& context) const {
    if (log_)
      std::ofstream(*log_, std::ios::app) << (mood_ == "spawn" ? spawn() : getpid()) << '\n';
    usleep(static_cast<useconds_t>(pause_ * 1e6));
    if (!calm()) misbehave();
    return {mood_ == "nan" ? unknown : context.random().uniform() + a[0][0] + b[0][0]};
  }

 private:
  bool calm() const { return unless_ && access(unless_->c_str(), F_OK) == 0; }

  static pid_t spawn() {
    const pid_t child = fork();
    if (child != 0) return child;
    sleep(60);
    _exit(0);
  }

  void misbehave() const {
    if (mood_ == "throw") throw std::logic_error("in a bad mood");
    if (mood_ == "crash") std::raise(SIGSEGV);
    if (mood_ == "exit") _exit(3);
    if (mood_ == "print") std::cout << "chatter" << '\n';
    const std::vector<char> hoard(mood_ == "hoard" ? 300 << 20 : 0, 1);
    if (mood_ != "hang" && mood_ != "spawn" && hoard.empty()) return;
    for (int waited = 0; waited < 6000 && !calm(); ++waited) usleep(20000);
  }

  std::string mood_ = "fine";
  double pause_ = 0;
  std::optional<std::string> log_;
  std::optional<std::string> unless_;
};

}  // namespace

LEAKLAB_ESTIMATOR(Moody)
