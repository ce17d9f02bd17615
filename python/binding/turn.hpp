// Python plugins take turns. The interpreter lock alone would let two calls interleave, and they
// would then share the global generators of NumPy and PyTorch.
#pragma once

#include <mutex>

#include "binding.hpp"

namespace leaklab::python {

// From the library into a plugin: waits for the turn, and then for the interpreter.
class Turn {
 private:
  friend class Leave;
  static inline std::mutex lock_;
  static inline thread_local bool held_ = false;

  struct Held {
    Held() { take(); }
    Held(const Held&) = delete;
    Held& operator=(const Held&) = delete;
    ~Held() { give_up(); }
  };

  static void take() {
    lock_.lock();
    held_ = true;
  }
  static bool give_up() {
    if (held_) lock_.unlock();
    return std::exchange(held_, false);
  }

  Held turn_;
  nb::gil_scoped_acquire interpreter_;
};

// From Python into the library, which may call plugins from other threads: gives up both meanwhile.
class Leave {
 public:
  Leave() = default;
  Leave(const Leave&) = delete;
  Leave& operator=(const Leave&) = delete;
  ~Leave() {
    if (had_turn_) Turn::take();
  }

 private:
  nb::gil_scoped_release interpreter_;
  bool had_turn_ = Turn::give_up();
};

template <class Work>
auto outside(const Work& work) {
  const Leave leave;
  return work();
}

// The context of one call. Python may keep this, but not use it once the call has returned.
struct Lent {
  Context* context = nullptr;

  Context& get() const {
    if (context == nullptr) throw BadInput("a context, or a cell, is of no use after its call");
    return *context;
  }
};

// Another plugin's object, and the call that it is borrowed for, if it is not owned.
struct Handle {
  Object object;
  std::shared_ptr<const Lent> borrowed_for{};

  template <class Typed>
  Typed as() const {
    if (borrowed_for) borrowed_for->get();
    return {object};
  }
};

struct LentCell {
  Cell cell;
  std::shared_ptr<const Lent> call;

  const Cell& get() const {
    call->get();
    return cell;
  }
};

// Whether Ctrl-C has ended a plugin's code on this thread, which then ends its job too.
inline thread_local bool interrupted_here = false;

}  // namespace leaklab::python
