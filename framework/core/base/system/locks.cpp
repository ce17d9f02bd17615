#include "system/locks.hpp"

#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <fstream>
#include <sstream>

#include "digest/digest.hpp"

namespace leaklab::host {
namespace {

namespace fs = std::filesystem;

// The range in which a process's number means something: one boot, and one container.
std::string process_space() {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  std::error_code unreadable;
  return boot + "/" + fs::read_symlink("/proc/self/ns/pid", unreadable).string();
}

struct ProcessFacts {
  std::string state;
  std::string started;  // tells it from a later process of the same number
};

// Fields 3 and 22 of proc_pid_stat(5); empty if they are hidden.
ProcessFacts facts_of(pid_t process) {
  std::string line;
  std::getline(std::ifstream("/proc/" + std::to_string(process) + "/stat"), line);
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  ProcessFacts facts;
  fields >> facts.state;
  for (int field = 4; field <= 22; ++field) fields >> facts.started;
  return facts;
}

std::string own_signature() {
  utsname system{};
  uname(&system);
  return system.nodename + (" " + process_space()) + " " + std::to_string(getpid()) + " " +
         facts_of(getpid()).started;
}

enum class Life : std::uint8_t { living, dead, unseen };

Life life_of(const std::string& signature) {
  std::string machine;
  std::string space;
  pid_t process = 0;
  std::string started;
  std::istringstream(signature) >> machine >> space >> process >> started;
  if (process <= 0 || !own_signature().starts_with(machine + " " + space + " ")) {
    return Life::unseen;
  }
  if (kill(process, 0) != 0 && errno == ESRCH) return Life::dead;
  const ProcessFacts facts = facts_of(process);
  if (facts.state.empty()) return Life::unseen;
  return facts.state == "Z" || facts.started != started ? Life::dead : Life::living;
}

}  // namespace

LockLink::~LockLink() {
  std::error_code gone;
  if (ours_ && fs::read_symlink(link_, gone) == own_signature()) unlink(link_.c_str());
}

LockLink::State LockLink::try_take() {
  while (!ours_) {
    if (symlink(own_signature().c_str(), link_.c_str()) == 0) {
      ours_ = true;
      break;
    }
    if (errno != EEXIST) return State::impossible;
    std::error_code error;
    holder_ = fs::read_symlink(link_, error);
    if (error == std::errc::no_such_file_or_directory) continue;
    const Life life = life_of(holder_);
    if (life != Life::dead) return life == Life::living ? State::held : State::held_elsewhere;
    // Two may find the holder dead, and the slower must not remove the link of the faster.
    LockLink removal(link_.string() + "-" + digest(holder_).substr(0, 8));
    if (const State state = removal.try_take(); state != State::ours) return state;
    if (fs::read_symlink(link_, error) == holder_ && unlink(link_.c_str()) != 0) {
      return State::held_elsewhere;
    }
  }
  return State::ours;
}

Locking try_lock(int descriptor, LockLink& link) {
  const bool locked = flock(descriptor, LOCK_EX | LOCK_NB) == 0;
  if (!locked && errno == EWOULDBLOCK) return Locking::busy;
  // Another machine may mount the same folder without flock.
  std::error_code error;
  if (locked && !fs::is_symlink(link.path(), error)) return Locking::taken;
  const LockLink::State state = link.try_take();
  if (state == LockLink::State::ours) return Locking::taken;
  if (state == LockLink::State::held) return Locking::busy;
  // A task that lost its node must be able to resume on another.
  if (state == LockLink::State::held_elsewhere && fs::remove(link.path(), error)) link.try_take();
  return Locking::unsure;
}

bool still_named(int descriptor, const fs::path& file) {
  struct stat held{};
  struct stat named{};
  return fstat(descriptor, &held) == 0 && stat(file.c_str(), &named) == 0 &&
         named.st_ino == held.st_ino;
}

}  // namespace leaklab::host
