// A mechanism that passes its data on, or misbehaves where it is told to. UNRULY_LOADING and
// UNRULY_UNLOADING name a mood for the library itself.
#include <unistd.h>
#include <leaklab/plugin.hpp>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace {

using namespace leaklab;

// Notes itself and a child in the file "hanging", and waits for the file "calm".
void hang() {
  std::signal(SIGINT, SIG_IGN);
  const pid_t child = fork();
  if (child != 0) std::ofstream("hanging", std::ios::app) << getpid() << ' ' << child << '\n';
  for (int waited = 0; waited < 6000 && access("calm", F_OK) != 0; ++waited) usleep(20000);
  if (child == 0) _exit(0);
}

void act(const char* named) {
  const std::string_view mood = named == nullptr ? "" : named;
  if (mood == "exit") std::exit(0);
  if (mood == "vanish") _exit(0);
  if (mood == "crash") std::raise(SIGSEGV);
  if (mood == "pipe") std::raise(SIGPIPE);
  if (mood == "wander" && std::filesystem::exists("elsewhere")) {
    std::filesystem::current_path("elsewhere");
  }
  if (mood == "hang") hang();
}

[[gnu::constructor]] void on_loading() { act(std::getenv("UNRULY_LOADING")); }
[[gnu::destructor]] void on_unloading() { act(std::getenv("UNRULY_UNLOADING")); }

class Unruly {
 public:
  static constexpr auto name = "unruly";
  static constexpr auto summary = "Misbehaves on request";

  void declare(Parameters& parameters) {
    parameters.add("mood", mood_, "What to do")
        .one_of({"fine", "exit", "vanish", "crash", "pipe", "wander", "hang"});
    parameters.add("early", early_, "Whether to do so on starting, not on applying");
    parameters.add("shift", shift_, "A file with a number to add").path();
  }

  void start(Context& /*context*/) const {
    if (early_) act(mood_.c_str());
  }

  void apply(FrameView data, const FrameBuilder& release, Context& /*context*/) const {
    act(mood_.c_str());
    double shift = 0;
    if (shift_) std::ifstream(*shift_) >> shift;
    map_numeric(data, release, [&](double x) { return x + shift; });
  }

 private:
  std::string mood_ = "fine";
  bool early_ = false;
  std::optional<std::string> shift_;
};

}  // namespace

LEAKLAB_MECHANISM(Unruly)
