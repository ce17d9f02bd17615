// One cell after another, each with all cores as its threads.
#include "executors/executor.hpp"
#include "runner/run.hpp"

namespace leaklab::host {
namespace {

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

std::unique_ptr<Executor> in_process(Handler handler, Monitor& monitor) {
  return std::make_unique<InProcess>(std::move(handler), monitor);
}

}  // namespace leaklab::host
