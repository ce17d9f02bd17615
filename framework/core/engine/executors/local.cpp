// The executors of one machine: this process, and spawned workers.
#include <span>

#include "executors/executor.hpp"
#include "executors/workers.hpp"
#include "runner/run.hpp"

namespace leaklab::host {
namespace {

// Hands out cells so that a worker stays with its group. Once no group is left to start, idle
// workers help with those whose mechanism costs nothing to make again.
class Queue {
 public:
  Queue(const Run& run, const std::vector<std::size_t>& cells, std::size_t workers)
      : run_(run), cells_(cells), claims_(workers) {}

  std::optional<std::size_t> next(std::size_t worker) {
    auto& own = claims_[worker];
    if (own.empty()) {
      const std::size_t first = unclaimed_;
      while (unclaimed_ < cells_.size() &&
             run_.grid().group_of(cells_[unclaimed_]) == run_.grid().group_of(cells_[first])) {
        ++unclaimed_;
      }
      own = std::span(cells_).subspan(first, unclaimed_ - first);
    }
    if (!own.empty()) return take(own);
    for (auto& other : claims_) {
      if (!other.empty() && !run_.learns(other.front())) return take(other);
    }
    return std::nullopt;
  }

 private:
  static std::size_t take(std::span<const std::size_t>& claim) {
    return std::exchange(claim, claim.subspan(1)).front();
  }

  const Run& run_;
  const std::vector<std::size_t>& cells_;
  std::vector<std::span<const std::size_t>> claims_;
  std::size_t unclaimed_ = 0;
};

// How many of the cells can run at once.
std::size_t breadth(const Run& run, const std::vector<std::size_t>& cells) {
  const Grid& grid = run.grid();
  std::size_t count = 0;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const bool tied =
        i > 0 && grid.group_of(cells[i]) == grid.group_of(cells[i - 1]) && run.learns(cells[i]);
    if (!tied) ++count;
  }
  return count;
}

class InWorkers : public Executor {
 public:
  InWorkers(std::string setup, Limits limits, Python python, Monitor& monitor)
      : workers_(std::move(setup), limits, std::move(python), monitor), monitor_(monitor) {}

  std::string perform(Task task, std::string request) override {
    workers_.assign(0, 0, task, request);
    for (;; monitor_.stop_if_cancelled()) {
      for (Finished& finished : workers_.wait()) {
        monitor_.stop_if_cancelled();  // what stopped the job may have cut its input short
        if (finished.error) std::rethrow_exception(finished.error);
        return std::move(finished.reply);
      }
    }
  }

  // With fewer cells than jobs, the spare cores become threads inside the cells.
  std::size_t compute(Run& run, const std::vector<std::size_t>& cells, Store& store) override {
    const std::size_t count = std::min(breadth(run, cells), run.jobs());
    Queue queue(run, cells, count);
    for (std::size_t done = 0; done < cells.size() && !monitor_.cancelled();) {
      for (std::size_t worker = 0; worker < count; ++worker) {
        const auto cell = workers_.idle(worker) ? queue.next(worker) : std::nullopt;
        if (cell)
          workers_.assign(worker, *cell, Task::cell, run.request_for(*cell, run.jobs() / count));
      }
      store.checkpoint();
      for (Finished& finished : workers_.wait()) {
        try {
          if (finished.error) std::rethrow_exception(finished.error);
        } catch (const std::exception& error) {
          // Whatever stops the run often ends its workers too, which is no fault of their cells.
          if (monitor_.cancelled()) continue;
          finished.reply = run.failure_of(finished.ticket, error.what(), finished.seconds);
        }
        store.add(run.accept(finished.reply));
        ++done;
      }
    }
    workers_.stop();
    return 0;
  }

 private:
  Workers workers_;
  Monitor& monitor_;
};

// One cell after another, each with all cores as its threads.
class InProcess : public Executor {
 public:
  InProcess(Handler handler, Monitor& monitor) : handler_(std::move(handler)), monitor_(monitor) {}

  std::string perform(Task task, std::string request) override {
    monitor_.stop_if_cancelled();
    std::string reply = handler_(task, std::move(request));
    monitor_.stop_if_cancelled();  // a plugin may have gone on with a part of its work left out
    return reply;
  }

  std::size_t compute(Run& run, const std::vector<std::size_t>& cells, Store& store) override {
    for (const std::size_t cell : cells) {
      const std::string reply = handler_(Task::cell, run.request_for(cell, run.jobs()));
      if (monitor_.cancelled()) break;
      store.add(run.accept(reply));
      store.checkpoint();
    }
    return 0;
  }

 private:
  Handler handler_;
  Monitor& monitor_;
};

}  // namespace

std::unique_ptr<Executor> in_workers(std::string setup, Limits limits, Python python,
                                     Monitor& monitor) {
  return std::make_unique<InWorkers>(std::move(setup), limits, std::move(python), monitor);
}

std::unique_ptr<Executor> in_process(Handler handler, Monitor& monitor) {
  return std::make_unique<InProcess>(std::move(handler), monitor);
}

}  // namespace leaklab::host
