#include "ledger/ledger.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <sstream>
#include <thread>

#include "digest/digest.hpp"
#include "system/files.hpp"
#include "system/locks.hpp"
#include "text/nearest.hpp"
#include "text/text.hpp"

namespace leaklab::ledger {
namespace {

namespace fs = std::filesystem;
using host::need;
using Entry = Ledger::Entry;
constexpr std::string_view signature = "leaklab-ledger ";
constexpr std::string_view first_line = "leaklab-ledger 1\n";

std::string checksum_line(std::string_view body) { return "checksum " + host::digest(body) + "\n"; }

std::string text_of(const Ledger& ledger) {
  std::string body = std::string(first_line) + "budget " + ledger.budget.text() + "\n";
  for (const Entry& entry : ledger.entries) {
    body += "spent " + entry.epsilon.text() + " " + entry.time + " " + entry.query + "\n";
  }
  return body + checksum_line(body);
}

// Nothing, unless the text is exactly what `text_of` writes.
std::optional<Ledger> parse(const std::string& text) {
  std::istringstream lines(text);
  std::string word;
  std::string amount;
  Ledger ledger;
  try {
    lines >> word >> word >> word >> amount;
    ledger.budget = Amount::parse(amount);
    for (Entry entry; lines >> word >> amount && word == "spent"; ledger.entries.push_back(entry)) {
      entry.epsilon = Amount::parse(amount);
      std::getline((lines >> entry.time).ignore(), entry.query);
    }
  } catch (const BadInput&) {
    return std::nullopt;
  }
  if (text_of(ledger) != text || ledger.spent() > ledger.budget) return std::nullopt;
  return ledger;
}

std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, ' ');
  return text;
}

// The ledger itself is replaced by each charge, so a lock on it would not last. flock makes waiting
// cheap, but some mounts lack it and others keep it to one machine, so a link is taken as well.
class ChargeLock {
 public:
  ChargeLock(const fs::path& file, const std::function<void()>& stop)
      : name_(fs::weakly_canonical(file).string() + ".lock"),
        held_(open(name_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)),
        link_(name_) {
    if (!held_) throw BadInput(host::cannot("open", name_));
    bool locked = false;
    do {
      stop();
      locked = flock(held_.get(), LOCK_EX) == 0;
    } while (!locked && errno == EINTR);
    if (!wait_for_link(stop) && !locked) {
      throw BadInput(host::cannot("lock", name_) +
                     "; keep the ledger on a file system with flock or symbolic links");
    }
  }

 private:
  // False where no link can be made.
  bool wait_for_link(const std::function<void()>& stop) {
    using State = host::LockLink::State;
    using Clock = std::chrono::steady_clock;
    constexpr auto patience = std::chrono::seconds(5);  // a charge takes milliseconds
    std::string holder;
    for (auto since = Clock::now();; std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
      stop();
      const State state = link_.try_take();
      if (state == State::ours || state == State::impossible) return state == State::ours;
      if (std::exchange(holder, link_.holder()) != link_.holder()) since = Clock::now();
      if (state == State::held_elsewhere && Clock::now() - since > patience) {
        throw BadInput("a query on " + link_.holder_machine() + " holds the ledger's lock; if it " +
                       "runs no more, remove " + link_.path().string());
      }
    }
  }

  fs::path name_;
  host::Descriptor held_;
  host::LockLink link_;
};

Ledger read_for_charging(const fs::path& file, const std::optional<Amount>& budget) {
  Ledger ledger = read_ledger(file);
  if (budget && *budget != ledger.budget) {
    throw BadInput("the budget of " + file.string() + " is " + ledger.budget.text() +
                   " and cannot be changed to " + budget->text());
  }
  if (access(file.c_str(), W_OK) != 0) throw BadInput(host::cannot("write", file));
  need(fs::hard_link_count(file) <= 1,
       file.string() + " has a second hard link, which would not see this charge");
  return ledger;
}

// A link that leads nowhere is a ledger that is out of reach, not a new one.
bool present(const fs::path& file) { return fs::exists(fs::symlink_status(file)); }

std::string no_ledger(const fs::path& file) {
  return "there is no ledger " + file.string() + "; ‹budget› E creates it";
}

}  // namespace

Ledger read_ledger(const fs::path& file) {
  need(!fs::exists(file) || fs::is_regular_file(file), file.string() + " is not a regular file");
  const std::string text = host::read_file(file);
  if (auto ledger = parse(text)) return std::move(*ledger);
  if (text.starts_with(signature) && text.size() > first_line.size() &&
      !text.starts_with(first_line)) {
    throw BadInput(file.string() + " is damaged, or a ledger of a later version than 1");
  }
  throw BadInput(file.string() + " is damaged or is no ledger, so what was spent is unknown; " +
                 "restore it from a copy");
}

Amount available(const fs::path& file, const std::optional<Amount>& budget) {
  if (present(file)) return read_for_charging(file, budget).remaining();
  if (!budget) throw BadInput(no_ledger(file));
  if (access(fs::absolute(file).parent_path().c_str(), W_OK) != 0) {
    throw BadInput(host::cannot("create", file));
  }
  return *budget;
}

Amount charge(const fs::path& file, const std::optional<Amount>& budget, const Amount& epsilon,
              const std::string& query, const std::function<void()>& stop) {
  if (!budget && !present(file)) throw BadInput(no_ledger(file));
  const ChargeLock lock(file, stop);
  if (!present(file)) {
    if (!budget) throw BadInput(no_ledger(file));
    host::replace_file(file, text_of({*budget, {}}));
  }
  Ledger ledger = read_for_charging(file, budget);
  const Amount left = ledger.remaining();
  if (epsilon > left) {
    throw OverBudget("refused: the query needs epsilon " + epsilon.text() + ", but " +
                     file.string() + " has " + left.text() + " left of its budget of " +
                     ledger.budget.text());
  }
  ledger.entries.push_back({epsilon, host::utc_now(), on_one_line(query)});
  host::replace_file(file, text_of(ledger));
  return left - epsilon;
}

}  // namespace leaklab::ledger
