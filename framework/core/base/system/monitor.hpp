// The side of an Observer that work sees. Any thread may call it.
#pragma once

#include <leaklab/observer.hpp>
#include <leaklab/output.hpp>

#include <atomic>
#include <chrono>
#include <map>
#include <mutex>

namespace leaklab::host {

using Warn = std::function<void(const std::string&)>;

inline double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

class Monitor {
 public:
  // A job's monitor counts the messages that come again; a task's leaves that to the job's.
  enum class Repeats : std::uint8_t { passed_on, counted };

  explicit Monitor(Observer observer, Repeats repeats = Repeats::passed_on);
  ~Monitor();  // tells the counts

  Messages warnings() const;

  void say(const Message& message);
  void note(const std::string& text) { say({Message::Level::note, text}); }
  void warn(const std::string& text) { say({Message::Level::warning, text}); }
  Warn warner() {
    return [this](const std::string& text) { warn(text); };
  }

  // `total` is 0 if it is not known. An empty stage says that nothing is under way.
  void begin(std::string stage, std::size_t total = 0);
  void advance(std::size_t steps = 1);

  // The progress of a task: of one among the steps of this stage, which together have `running`
  // of a step behind them; or, with no stage here, of the whole job.
  void include(const Progress& task, double running);

  // Asking also passes progress on, so that work needs no thread to watch it.
  bool cancelled();          // as of a moment ago
  void stop_if_cancelled();  // as of now

  // Through which plugins show their progress and learn of a cancellation.
  Recorder recorder() { return {.parent = &link_, .progress = &running_}; }

 private:
  void show();

  Observer observer_;
  Repeats repeats_;
  Messages messages_;
  std::map<std::string, std::size_t> places_;
  leaklab_output link_{};
  std::mutex lock_;
  Progress progress_;
  std::atomic<double> running_ = 0;
  std::atomic<bool> cancelled_ = false;
  std::atomic<std::chrono::steady_clock::time_point> next_look_{};
};

}  // namespace leaklab::host
