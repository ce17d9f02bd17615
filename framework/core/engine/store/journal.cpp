#include "store/journal.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <leaklab/error.hpp>

#include "digest/digest.hpp"
#include "store/encoding.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view first_line = "leaklab journal 1\n";
constexpr std::string_view journal_mark = first_line.substr(0, first_line.size() - 2);
constexpr std::size_t length_size = 8;
constexpr std::size_t checksum_size = 32;
constexpr std::size_t head_size = length_size + checksum_size;

fs::path journal_of(const fs::path& results) {
  return fs::weakly_canonical(fs::absolute(results)).string() + ".journal";
}

// The length that a record's head states, if `rest` starts with what looks like one. A hash among a
// cell's own members looks the same, but states its own length.
std::optional<std::size_t> stated_length(std::string_view rest) {
  if (rest.size() < head_size) return std::nullopt;
  const std::string_view checksum = rest.substr(length_size, checksum_size);
  if (checksum.find_first_not_of("0123456789abcdef") != checksum.npos) return std::nullopt;
  const std::size_t length = Decoder(rest).count();
  return length > checksum_size && length >> 32 == 0 ? std::optional(length) : std::nullopt;
}

// The first `length` bytes after the head, or all, if they have its checksum.
std::optional<std::string_view> checked_record(std::string_view rest, std::size_t length) {
  const std::string_view record = rest.substr(head_size, length);
  if (digest(record) != rest.substr(length_size, checksum_size)) return std::nullopt;
  return record;
}

struct Scan {
  std::vector<std::string_view> records;
  std::size_t damaged = 0;  // a lower bound, since damage can wipe out the heads too
  std::size_t end = 0;      // where a last record that is cut short begins
};

void find_records(std::string_view bytes, Scan& found) {
  std::size_t heads = 0;     // since `found.end`; the first is counted even if it is unreadable
  std::size_t body_end = 0;  // of the last of these; damage inside it can look like a head
  found.end = first_line.size();
  for (std::size_t at = found.end; at < bytes.size();) {
    const std::string_view rest = bytes.substr(at);
    const auto length = stated_length(rest);
    const bool fits = length && *length <= rest.size() - head_size;
    if (const auto record = fits ? checked_record(rest, *length) : std::nullopt) {
      found.records.push_back(*record);
      found.damaged += std::exchange(heads, 0);
      body_end = found.end = at += head_size + *length;
      continue;
    }
    if (at == found.end || (length && at >= body_end)) {
      ++heads;
      if (fits) body_end = at + head_size + *length;
    }
    ++at;
  }
  const std::string_view tail = bytes.substr(found.end);
  if (tail.size() < head_size) return;
  const bool cut_short = heads == 1 && stated_length(tail) > tail.size() - head_size &&
                         !checked_record(tail, tail.size());
  if (cut_short) return;
  found.damaged += heads;
  found.end = bytes.size();
}

Scan scan(std::string_view bytes, const fs::path& file) {
  Scan found;
  if (first_line.starts_with(bytes)) return found;
  if (bytes.size() >= first_line.size()) find_records(bytes, found);
  const bool marked = bytes.starts_with(journal_mark);
  const bool later =
      marked && bytes[journal_mark.size()] > '1' && bytes[journal_mark.size()] <= '9';
  // Whole records vouch for a damaged first line.
  need(!later && (!found.records.empty() || bytes.starts_with(first_line)),
       file.string() + " is damaged, or no journal of this leaklab; move it away");
  return found;
}

std::string damage_report(const Scan& found, const fs::path& file) {
  return fmt::format("{}: at least {} left out, {} kept; `run` computes the lost cells again",
                     file.string(), counted(found.damaged, "damaged record"),
                     counted(found.records.size(), "whole record"));
}

}  // namespace

std::vector<CellResult> read_journal(const fs::path& results, const Warn& warn) {
  const fs::path file = journal_of(results);
  std::string bytes;
  try {
    bytes = read_file(file);
  } catch (const BadInput&) {
    if (fs::exists(file)) throw;
  }
  const Scan found = scan(bytes, file);
  if (found.damaged > 0) warn(damage_report(found, file));
  std::vector<CellResult> cells;
  cells.reserve(found.records.size());
  SetupPool pool;
  for (const std::string_view record : found.records) cells.push_back(Decoder(record).cell(pool));
  return cells;
}

Journal::Journal(const fs::path& results, const Warn& warn)
    : file_(journal_of(results)), link_(file_) {
  lock(results, warn);
  const std::string bytes = read_file(file_);
  const Scan found = scan(bytes, file_);
  // Damage stays until the results are saved, so that whoever reads them before is told of it.
  empty_ = found.records.empty() && found.damaged == 0;
  if (empty_) {
    clear();
  } else if (ftruncate(descriptor_.get(), static_cast<off_t>(found.end)) != 0) {
    throw std::runtime_error(cannot("write", file_));
  }
}

void Journal::lock(const fs::path& results, const Warn& warn) {
  // The journal holds what the results hold, so it is no more readable than they are.
  struct stat facts{};
  const mode_t mode = stat(results.c_str(), &facts) == 0 ? (facts.st_mode & 0666) | 0600 : 0666;
  do {
    descriptor_ = Descriptor(open(file_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, mode));
    if (!descriptor_) throw BadInput(cannot("write beside", results));
    const Locking locking = try_lock(descriptor_.get(), link_);
    need(locking != Locking::busy,
         "another run is writing " + results.string() + "; wait, or use another ‹out›");
    if (locking == Locking::unsure) {
      warn(results.string() + " cannot be locked on this file system; make sure that no other run" +
           (link_.holder().empty() ? "" : ", such as the one on " + link_.holder_machine() + ",") +
           " writes it");
    }
  } while (!still_named(descriptor_.get(), file_));
}

Journal::~Journal() {
  if (empty_) unlink(file_.c_str());
}

void Journal::append(const CellResult& cell) {
  Encoder record;
  record.cell(cell);
  Encoder length;
  length.count(record.bytes().size());
  empty_ = false;
  if (!write_all(descriptor_.get(), length.bytes() + digest(record.bytes()) + record.bytes())) {
    throw std::runtime_error(cannot("write", file_));
  }
  // A write outlives a killed process. Outliving a power cut costs a sync, so do it once a second.
  const auto now = std::chrono::steady_clock::now();
  if (now - synced_ < std::chrono::seconds(1)) return;
  if (fdatasync(descriptor_.get()) != 0) throw std::runtime_error(cannot("write", file_));
  synced_ = now;
}

void Journal::clear() {
  if (ftruncate(descriptor_.get(), 0) != 0 || !write_all(descriptor_.get(), first_line)) {
    throw std::runtime_error(cannot("write", file_));
  }
  empty_ = true;
}

}  // namespace leaklab::host
