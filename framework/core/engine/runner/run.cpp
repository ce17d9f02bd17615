#include "runner/run.hpp"

#include <fmt/format.h>
#include <leaklab/error.hpp>

#include "runner/watched_runner.hpp"
#include "tables/collector.hpp"
#include "tables/limits.hpp"

namespace leaklab::host {
namespace {

// Tasks below the grid's size are cells. Then comes a check of each source, and one of the methods.
std::string perform(std::size_t task, const Grid& grid, WatchedRunner& watched) {
  Encoder reply;
  if (task < grid.size()) {
    const Computed computed = watched.run(task);
    reply.cell(computed.cell);
    reply.texts(computed.warnings);
    return reply.bytes();
  }
  CellRunner& runner = watched.runner();
  std::string refusal;
  std::string learns;
  try {
    if (const std::size_t source = task - grid.size(); source < grid.spec().sources.size()) {
      for (const bool flag : runner.check_source(grid.spec().sources[source]))
        learns += flag ? '1' : '0';
    } else {
      runner.check_methods();
    }
  } catch (const BadInput& error) {
    refusal = error.what();
  }
  reply.text(refusal);
  reply.text(learns);
  reply.count(runner.drawn_columns());
  return reply.bytes();
}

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

// Hands out cells so that a worker stays with its group. Once no group is left to start, idle
// workers help with those whose mechanism costs nothing to make again.
class Queue {
 public:
  Queue(const Grid& grid, const std::vector<std::size_t>& cells, const std::vector<bool>& learns,
        std::size_t workers)
      : grid_(grid), cells_(cells), learns_(learns), claims_(workers) {}

  std::optional<std::size_t> next(std::size_t worker) {
    auto& own = claims_[worker];
    if (own.empty()) {
      const std::size_t first = unclaimed_;
      while (unclaimed_ < cells_.size() &&
             grid_.group_of(cells_[unclaimed_]) == grid_.group_of(cells_[first])) {
        ++unclaimed_;
      }
      own = std::span(cells_).subspan(first, unclaimed_ - first);
    }
    if (!own.empty()) return take(own);
    for (auto& other : claims_) {
      if (other.empty()) continue;
      const Entry& mechanism = grid_.at(other.front()).mechanism;
      if (!learns_[&mechanism - grid_.spec().mechanisms.data()]) return take(other);
    }
    return std::nullopt;
  }

 private:
  static std::size_t take(std::span<const std::size_t>& claim) {
    return std::exchange(claim, claim.subspan(1)).front();
  }

  const Grid& grid_;
  const std::vector<std::size_t>& cells_;
  const std::vector<bool>& learns_;
  std::vector<std::span<const std::size_t>> claims_;
  std::size_t unclaimed_ = 0;
};

// How many of the cells can run at once.
std::size_t breadth(const Grid& grid, const std::vector<std::size_t>& cells,
                    const std::vector<bool>& learns) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const bool tied = i > 0 && grid.group_of(cells[i]) == grid.group_of(cells[i - 1]) &&
                      learns[&grid.at(cells[i]).mechanism - grid.spec().mechanisms.data()];
    if (!tied) ++count;
  }
  return count;
}

}  // namespace

Run::Run(const Spec& spec, PluginHost& host, RunOptions options)
    : host_(host),
      options_(options),
      grid_(spec),
      provenance_(spec, host.catalog()),
      learns_(spec.mechanisms.size(), true) {
  if (spec.methods.empty()) {
    throw BadInput(spec.file.string() + ":1: the spec needs an [[estimator]] or a [[measure]]");
  }
  ids_.reserve(grid_.size());
  for (std::size_t cell = 0; cell < grid_.size(); ++cell) ids_.push_back(grid_.id(cell));
}

std::size_t Run::size() const {
  std::size_t count = 0;
  for (std::size_t cell = 0; cell < grid_.size(); ++cell) {
    if (options_.shard.holds(grid_.group_of(cell))) ++count;
  }
  return count;
}

std::vector<std::size_t> Run::missing(
    const std::function<const CellResult*(const std::string&)>& find) {
  std::vector<std::size_t> cells;
  for (std::size_t cell = 0; cell < grid_.size(); ++cell) {
    if (!options_.shard.holds(grid_.group_of(cell))) continue;
    const CellResult* stored = find(ids_[cell]);
    if (stored == nullptr || stored->failed() || !provenance_.current(*stored, grid_.at(cell))) {
      cells.push_back(cell);
    }
  }
  return cells;
}

// With fewer cells than jobs, the spare cores become threads inside the cells.
Workers Run::start_workers(std::size_t cells) {
  const std::size_t count = std::clamp<std::size_t>(cells, 1, options_.jobs);
  return {count, options_.limits, [this, count](const Recorder& linked) -> Workers::Task {
            auto runner = std::make_shared<WatchedRunner>(grid_, provenance_, host_, linked,
                                                          options_.jobs / count);
            return [this, runner](std::size_t task) { return perform(task, grid_, *runner); };
          }};
}

std::vector<std::string> Run::check(const std::vector<std::size_t>& cells) {
  if (cells.empty()) return {};
  const auto& sources = grid_.spec().sources;
  std::map<std::size_t, std::size_t> most_samples;  // by source
  for (const std::size_t cell : cells) {
    const Point point = grid_.at(cell);
    std::size_t& most = most_samples[&point.source - sources.data()];
    most = std::max(most, point.samples);
  }
  std::vector<std::size_t> entries{sources.size()};
  for (const auto& [source, most] : most_samples) entries.push_back(source);
  std::vector<std::string> failures;
  Workers workers = start_workers(1);
  for (const std::size_t entry : entries) {
    workers.assign(0, grid_.size() + entry);
    std::vector<Finished> finished;
    while (finished.empty()) {
      if (Interruption::signal() != 0) return failures;
      finished = workers.wait();
    }
    const bool of_source = entry < sources.size();
    if (const std::string& failure = finished.front().failure; !failure.empty()) {
      failures.push_back((of_source ? "source \"" + sources[entry].label + "\" or a mechanism: "
                                    : "an estimator or measure: ") +
                         failure);
      continue;
    }
    Decoder reply(finished.front().reply);
    if (const std::string refusal = reply.text(); !refusal.empty()) throw BadInput(refusal);
    const std::string learns = reply.text();
    for (std::size_t i = 0; i < learns.size(); ++i) learns_[i] = learns[i] == '1';
    if (of_source && options_.here)
      check_memory(sources[entry], most_samples[entry], reply.count());
  }
  return failures;
}

void Run::begin(Store& store) {
  store.begin(provenance_.fields(), ids_, [&](std::size_t cell, const CellResult& stored) {
    return provenance_.current(stored, grid_.at(cell));
  });
}

CellResult Run::accept(const Finished& finished, Progress& progress) {
  CellResult cell;
  if (finished.failure.empty()) {
    Decoder reply(finished.reply);
    cell = reply.cell(setups_);
    for (const std::string& warning : reply.texts()) progress.say("warning: " + warning);
  } else {
    cell = provenance_.failed_cell(grid_, finished.task, finished.failure, finished.seconds);
  }
  for (const Row& row : cell.rows) {
    if (row.status != Status::failed) continue;
    progress.say("failed: " + cell.source->label + ", " + cell.mechanism->label + ", " +
                 cell.method->label + ": " + row.message);
  }
  return cell;
}

void Run::compute(const std::vector<std::size_t>& cells, Store& store) {
  if (cells.empty()) return;
  {
    Workers workers = start_workers(breadth(grid_, cells, learns_));
    Queue queue(grid_, cells, learns_, workers.count());
    Progress progress(cells.size());
    for (std::size_t done = 0; done < cells.size() && Interruption::signal() == 0;) {
      for (std::size_t worker = 0; worker < workers.count(); ++worker) {
        if (!workers.idle(worker)) continue;
        if (const auto cell = queue.next(worker)) workers.assign(worker, *cell);
      }
      store.checkpoint();
      for (const Finished& finished : workers.wait()) {
        // Whatever stops the run often ends its workers too, which is no fault of their cells.
        if (Interruption::signal() != 0 && !finished.failure.empty()) continue;
        store.add(accept(finished, progress));
        ++done;
      }
      progress.update(done, workers.progress());
    }
  }
  store.save();
}

}  // namespace leaklab::host
