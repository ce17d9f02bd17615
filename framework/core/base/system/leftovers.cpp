#include "system/leftovers.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <csignal>

namespace leaklab::host {

struct Leftover::Slot {
  std::atomic<pid_t> owner;  // 0 if it is free, and -1 while it is filled
  std::array<char, PATH_MAX> path;
};

namespace {

// A release holds the most at once: two files, each with a lock.
using LeftoverSlots = std::array<Leftover::Slot, 8>;

LeftoverSlots& leftover_slots() {
  static LeftoverSlots* const slots = [] {
    void* memory = mmap(nullptr, sizeof(LeftoverSlots), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    return new (memory) LeftoverSlots{};
  }();
  return *slots;
}

void clear_up_and_end(int number) {
  remove_leftovers(getpid());
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

Leftover::Leftover(const std::filesystem::path& file) {
  const std::string path = std::filesystem::absolute(file);
  for (Slot& slot : leftover_slots()) {
    pid_t free = 0;
    if (path.size() >= slot.path.size() || !slot.owner.compare_exchange_strong(free, -1)) continue;
    slot.path[path.copy(slot.path.data(), path.size())] = '\0';
    slot.owner = getpid();
    slot_ = &slot;
    break;
  }
  // A process that handles or ignores a signal goes on, and clears up by itself.
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction present{};
    sigaction(number, nullptr, &present);
    if (present.sa_handler == SIG_DFL) std::signal(number, &clear_up_and_end);
  }
}

Leftover::~Leftover() {
  if (slot_ != nullptr) slot_->owner = 0;
}

void share_leftovers() { leftover_slots(); }

void remove_leftovers(pid_t owner) {
  for (Leftover::Slot& slot : leftover_slots()) {
    if (slot.owner != owner) continue;
    unlink(slot.path.data());
    slot.owner = 0;
  }
}

}  // namespace leaklab::host
