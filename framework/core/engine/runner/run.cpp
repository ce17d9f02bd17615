#include "runner/run.hpp"

#include <fmt/format.h>
#include <leaklab/error.hpp>

#include "runner/tasks.hpp"
#include "tables/collector.hpp"

namespace leaklab::host {
namespace {

// As for a table: whoever uses the rows needs a copy of them at least.
void check_memory(const Entry& source, std::size_t samples, std::size_t columns) {
  constexpr auto mebibyte = static_cast<double>(tables::mebibyte);
  const double needed =
      static_cast<double>(samples) * static_cast<double>(columns * sizeof(double));
  const auto limit = static_cast<double>(tables::table_memory());
  if (needed <= limit) return;
  throw BadInput(fmt::format(
      "{}: source \"{}\": {} samples of {} columns need {:.0f} MiB, over the limit of {:.0f} MiB "
      "(half the memory at hand); use fewer samples or columns",
      source.where, source.label, samples, columns, needed / mebibyte, limit / mebibyte));
}

}  // namespace

Run::Run(const Spec& spec, Shard shard, const Means& means)
    : means_(means),
      shard_(shard),
      grid_(spec),
      provenance_(spec, means.host),
      learns_(spec.mechanisms.size(), true) {
  if (spec.methods.empty()) {
    throw BadInput(spec.file.string() + ":1: the spec needs an [[estimator]] or a [[measure]]");
  }
}

bool Run::learns(std::size_t cell) const {
  return learns_[&grid_.at(cell).mechanism - grid_.spec().mechanisms.data()];
}

std::size_t Run::size() const {
  std::size_t count = 0;
  for (std::size_t cell = 0; cell < grid_.size(); ++cell) {
    if (shard_.holds(grid_.group_of(cell))) ++count;
  }
  return count;
}

std::vector<std::size_t> Run::missing(
    const std::function<const CellResult*(const std::string&)>& find) {
  std::vector<std::size_t> cells;
  for (std::size_t cell = 0; cell < grid_.size(); ++cell) {
    if (!shard_.holds(grid_.group_of(cell))) continue;
    const CellResult* stored = find(grid_.id(cell));
    if (stored == nullptr || stored->failed() || !provenance_.current(*stored, grid_.at(cell))) {
      cells.push_back(cell);
    }
  }
  return cells;
}

std::vector<std::string> Run::check(const std::vector<std::size_t>& cells) {
  if (cells.empty()) return {};
  const Spec& spec = grid_.spec();
  std::map<const Entry*, std::size_t> most_samples;  // by source
  for (const std::size_t cell : cells) {
    const Point point = grid_.at(cell);
    most_samples[&point.source] = std::max(most_samples[&point.source], point.samples);
  }
  CheckTask task{{}, {}, std::ranges::max(spec.samples), means_.jobs};
  std::vector<std::string> failures;
  // In pieces, so that a long sweep is never held twice. Gives the columns that the source draws.
  const auto check_all = [&](const std::vector<Entry>& entries, const std::string& whose) {
    constexpr std::size_t piece = 256;
    Checked checked;
    try {
      for (std::size_t first = 0; first < entries.size(); first += piece) {
        const auto some =
            std::span(entries).subspan(first, std::min(piece, entries.size() - first));
        task.entries.assign(some.begin(), some.end());
        checked = unpack<Checked>(means_.executor.perform(Task::check, pack(task)));
        for (std::size_t i = 0; task.source && i < some.size(); ++i)
          learns_[first + i] = checked.learns[i];
      }
    } catch (const WorkerLost& failure) {
      failures.push_back(whose + ": " + failure.what());
    }
    return checked.drawn_columns;
  };
  check_all(spec.methods, "an estimator or measure");
  for (const auto& [source, samples] : most_samples) {
    task.source = *source;
    const std::size_t columns =
        check_all(spec.mechanisms, "source \"" + source->label + "\" or a mechanism");
    if (means_.executor.computes_here()) check_memory(*source, samples, columns);
  }
  return failures;
}

CellTask Run::task_for(std::size_t cell, std::size_t threads) const {
  const Point point = grid_.at(cell);
  return {grid_.id(cell),
          point.source,
          point.samples,
          point.mechanism,
          point.repeat,
          point.method,
          grid_.group_of(cell),
          grid_.spec().seed,
          grid_.spec().unit,
          provenance_.files_of(point),
          threads};
}

std::string Run::request_for(std::size_t cell, std::size_t threads) const {
  return pack(task_for(cell, threads));
}

std::string Run::failure_of(std::size_t cell, const std::string& message, double seconds) const {
  return encoded({failed_cell(task_for(cell, 1), message, seconds), {}});
}

CellResult Run::accept(const std::string& reply) {
  Decoder parts(reply);
  CellResult cell = parts.cell(setups_);
  std::set<std::string> said;  // so that a message's count is one of cells
  for (const std::string& warning : parts.texts()) {
    if (said.insert(warning).second) means_.monitor.warn(warning);
  }
  for (const Row& row : cell.rows) {
    if (row.status != Status::failed || !said.insert(row.message).second) continue;
    means_.monitor.say({Message::Level::failure, cell.source->label + ", " + cell.mechanism->label +
                                                     ", " + cell.method->label + ": " +
                                                     row.message});
  }
  // What is stored has no shell to spell its settings.
  for (Row& row : cell.rows) {
    for (const char* mark : {"‹", "›"}) replace_all(row.message, mark, "`");
  }
  means_.monitor.advance();
  return cell;
}

}  // namespace leaklab::host
