#include "system/monitor.hpp"

#include <leaklab/error.hpp>

#include "evidence/words.hpp"

namespace leaklab::host {

Monitor::Monitor(Observer observer, Repeats repeats)
    : observer_(std::move(observer)), repeats_(repeats) {
  link_.size = sizeof(link_);
  link_.self = this;
  link_.cancelled = [](void* self) { return static_cast<Monitor*>(self)->cancelled() ? 1 : 0; };
}

Monitor::~Monitor() {
  for (const Message& message : messages_) {
    if (message.count > 1 && observer_.message) observer_.message(message);
  }
}

void Monitor::say(const Message& message) {
  const std::scoped_lock lock(lock_);
  if (repeats_ == Repeats::passed_on) return observer_.message(message);
  const auto [place, is_new] = places_.try_emplace(message.text, messages_.size());
  if (is_new) messages_.push_back({message.level, message.text});
  if (is_new && observer_.message) observer_.message(messages_.back());
  if (!is_new && message.level != Message::Level::note)
    messages_[place->second].count += message.count;
}

Messages Monitor::warnings() const {
  Messages kept = messages_;
  std::erase_if(kept, [](const Message& one) { return one.level == Message::Level::note; });
  return kept;
}

void Monitor::show() {
  const double running = running_ > 0 ? running_.load() : 0;  // a plugin may give NaN
  if (!observer_.progress || (progress_.stage.empty() && running == 0)) return;
  const auto total = static_cast<double>(progress_.total);
  const double done = total > 0 ? (static_cast<double>(progress_.done) + running) / total : running;
  progress_.fraction = total == 0 && running == 0 ? unknown : std::min(done, 1.0);
  observer_.progress(progress_);
}

void Monitor::begin(std::string stage, std::size_t total) {
  const std::scoped_lock lock(lock_);
  progress_ = {std::move(stage), 0, total};
  running_ = 0;
  show();
}

void Monitor::advance(std::size_t steps) {
  const std::scoped_lock lock(lock_);
  progress_.done += steps;
  progress_.within.clear();
  running_ = 0;
  if (progress_.done == progress_.total) show();
}

void Monitor::include(const Progress& task, double running) {
  const std::scoped_lock lock(lock_);
  if (!progress_.stage.empty()) {
    progress_.within = progress_text(task);
    running_ = running;
  } else if (observer_.progress && !task.stage.empty()) {
    observer_.progress(task);
  }
}

bool Monitor::cancelled() {
  const auto now = std::chrono::steady_clock::now();
  if (cancelled_ || now < next_look_.load()) return cancelled_;
  const std::scoped_lock lock(lock_);
  next_look_ = now + std::chrono::milliseconds(20);
  show();
  if (observer_.cancelled && observer_.cancelled()) cancelled_ = true;
  return cancelled_;
}

void Monitor::stop_if_cancelled() {
  if (cancelled()) throw Cancelled();
  const std::scoped_lock lock(lock_);
  if (observer_.cancelled && observer_.cancelled()) cancelled_ = true;
  if (cancelled_) throw Cancelled();
}

}  // namespace leaklab::host
