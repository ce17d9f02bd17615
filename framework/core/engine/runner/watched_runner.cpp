#include "runner/watched_runner.hpp"

#include "loader/loading.hpp"

namespace leaklab::host {
namespace {

std::string change_text(const std::filesystem::path& file) {
  return file.string() + " changed during the run";
}

Computed never_reused(Computed computed, const std::filesystem::path& file) {
  const std::string warning = change_text(file) + ", so a rerun computes its cells again";
  computed.cell.inputs = unknown_hash;
  computed.warnings.push_back(warning);
  for (Row& row : computed.cell.rows) {
    row.message += (row.message.empty() ? "warning: " : "; warning: ") + warning;
  }
  return computed;
}

}  // namespace

WatchedRunner::WatchedRunner(const Grid& grid, Provenance& provenance, PluginHost& host,
                             Recorder blank, std::size_t threads)
    : grid_(grid),
      provenance_(provenance),
      host_(host),
      blank_(std::move(blank)),
      threads_(threads) {}

CellRunner& WatchedRunner::runner() {
  if (!runner_) runner_ = std::make_unique<CellRunner>(grid_, provenance_, host_, blank_, threads_);
  return *runner_;
}

bool WatchedRunner::forget_if_touched(const Point& point) {
  const bool touched = provenance_.look_again(point);
  if (touched) runner_.reset();
  return touched;
}

Computed WatchedRunner::failed(std::size_t cell, const std::string& message) const {
  return {provenance_.failed_cell(grid_, cell, message, 0), {}};
}

Computed WatchedRunner::run(std::size_t cell) {
  const Point point = grid_.at(cell);
  const auto other_change = [&] {
    const auto file = provenance_.changed_file(point.mechanism);
    return file ? file : provenance_.changed_file(point.method);
  };
  forget_if_touched(point);
  // A file that was touched, and is as before, may have been another meanwhile: try once more.
  for (int tries = 0; tries < 2; ++tries) {
    if (provenance_.changed_file(point.source)) break;
    const auto changed_before = other_change();
    Computed computed = runner().run(cell);
    const bool touched = forget_if_touched(point);
    if (!touched && !changed_before) return computed;
    const auto changed = changed_before ? changed_before : other_change();
    if (changed && !provenance_.changed_file(point.source)) {
      return never_reused(std::move(computed), *changed);
    }
  }
  const auto file = provenance_.changed_file(point.source);
  return failed(cell, change_text(file.value_or("an input file")) + "; run it again");
}

}  // namespace leaklab::host
