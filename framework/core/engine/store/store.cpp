#include "store/store.hpp"

#include <malloc.h>

#include <leaklab/error.hpp>

#include <algorithm>

#include "loader/library.hpp"
#include "system/replacement.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

void overlay(Results& results, std::vector<CellResult> newer) {
  if (newer.empty()) return;
  std::unordered_map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < results.cells.size(); ++i) places[results.cells[i].id] = i;
  for (CellResult& cell : newer) {
    const auto [place, added] = places.try_emplace(cell.id, results.cells.size());
    if (added) results.cells.emplace_back();
    results.cells[place->second] = std::move(cell);
  }
  std::erase_if(results.retired, [&](const CellResult& cell) { return places.contains(cell.id); });
}

fs::path with_folder(fs::path file) {
  std::error_code error;
  if (file.has_parent_path()) fs::create_directories(file.parent_path(), error);
  if (error) throw BadInput("cannot make " + file.parent_path().string() + ": " + error.message());
  need(!fs::exists(file, error) || fs::is_regular_file(file, error),
       file.string() + " is no plain file");
  check_replaceable(file, Content::results);
  return file;
}

}  // namespace

Results load_results(const fs::path& file, const Warn& warn) {
  // The journal first: a writer empties it only after it has replaced the file.
  std::vector<std::string> damage;
  std::vector<CellResult> newer = read_journal(file, [&](const std::string& text) {
    warn(text);
    damage.push_back(text);
  });
  Results results = read_result_file(file);
  results.caveats = std::move(damage);
  overlay(results, std::move(newer));
  for (CellResult& cell : results.cells) cell.file = file.string();
  return results;
}

Store::Store(fs::path file, const Warn& warn) : file_(std::move(file)) {
  if (file_.empty()) return;
  const Journal& journal = journal_.emplace(with_folder(file_), warn);
  const bool exists = fs::exists(file_);
  Results results = exists ? read_result_file(file_) : Results{};
  overlay(results, read_journal(file_, warn));
  changed_ = !exists || !journal.empty();
  file_ = fs::absolute(file_);
  provenance_ = std::move(results.provenance);
  for (auto* cells : {&results.cells, &results.retired}) {
    for (CellResult& cell : *cells) {
      Slot& slot = slots_[cell.id];
      slot = {std::move(cell), cells == &results.cells};
    }
  }
}

const CellResult* Store::find(const std::string& id) const {
  const auto found = slots_.find(id);
  return found == slots_.end() ? nullptr : &found->second.cell;
}

void Store::outdate(const std::string& id) {
  const auto found = slots_.find(id);
  if (found == slots_.end()) return;
  found->second.cell.inputs = unknown_hash;
  changed_ = true;
}

void Store::begin(Fields provenance, std::vector<std::string> order,
                  const std::function<bool(std::size_t, const CellResult&)>& current) {
  order_ = std::move(order);
  std::vector<Slot*> shown;
  for (std::size_t i = 0; i < order_.size(); ++i) {
    const auto found = slots_.find(order_[i]);
    if (found == slots_.end() || !current(i, found->second.cell)) continue;
    changed_ = changed_ || !found->second.shown;
    shown.push_back(&found->second);
  }
  std::size_t shown_before = 0;
  for (auto& [id, slot] : slots_) shown_before += std::exchange(slot.shown, false) ? 1 : 0;
  for (Slot* slot : shown) slot->shown = true;
  changed_ = changed_ || shown.size() != shown_before ||
             field(provenance, "spec") != field(provenance_, "spec") ||
             field(provenance, "overrides") != field(provenance_, "overrides") ||
             field(provenance, "spec_file") != field(provenance_, "spec_file");
  provenance_ = std::move(provenance);
  save();
}

void Store::add(CellResult cell) {
  if (journal_) journal_->append(cell);
  Slot& slot = slots_[cell.id];
  slot = {std::move(cell), true};
  changed_ = true;
}

void Store::checkpoint() {
  if (Clock::now() >= next_checkpoint_) save();
}

void Store::save() {
  constexpr int work_per_save = 20;
  const auto started = Clock::now();
  if (changed_ && journal_) {
    CellList retired;
    for (const auto& [id, slot] : slots_) {
      if (!slot.shown) retired.push_back(&slot.cell);
    }
    std::ranges::sort(retired, {}, &CellResult::id);
    write_result_file(file_, provenance_, cells(), retired);
    journal_->clear();
    changed_ = false;
  }
  const auto now = Clock::now();
  next_checkpoint_ =
      now + std::max<Clock::duration>(std::chrono::seconds(1), work_per_save * (now - started));
}

std::vector<CellResult> Store::take_cells() {
  if (slots_.size() > 10'000) malloc_trim(0);  // or the list comes on top of what saving freed
  std::vector<CellResult> shown;
  shown.reserve(std::min(order_.size(), slots_.size()));
  for (const std::string& id : order_) {
    auto slot = slots_.extract(id);
    if (slot && slot.mapped().shown) shown.push_back(std::move(slot.mapped().cell));
  }
  return shown;
}

CellList Store::cells() const {
  CellList shown;
  for (const std::string& id : order_) {
    const auto found = slots_.find(id);
    if (found != slots_.end() && found->second.shown) shown.push_back(&found->second.cell);
  }
  return shown;
}

}  // namespace leaklab::host
