// The 40 laws of Czyż, Grabowski, Vogt, Beerenwinkel and Marx, "Beyond Normal" (NeurIPS 2023), each
// a pair (A, B) with known information; S = A and X = B. The task names are this project's. All are
// continuous and hold under 2 nats, so they say nothing of categories, ties or strong dependence.
#include <leaklab/plugin.hpp>

#include "tasks.hpp"

namespace leaklab::benchmark {
namespace {

std::vector<std::span<double>> add_columns(const FrameBuilder& frame, const std::string& prefix,
                                           std::size_t count, std::size_t rows) {
  std::vector<std::span<double>> columns;
  for (std::size_t i = 1; i <= count; ++i) {
    columns.push_back(frame.add(prefix + std::to_string(i), rows));
  }
  return columns;
}

class Benchmark {
 public:
  static constexpr auto name = "benchmark";
  static constexpr auto summary = "The 40 \"Beyond Normal\" tasks, with known information";

  void declare(Parameters& parameters) {
    std::vector<std::string> names;
    for (const Task& task : tasks()) names.push_back(task.name);
    parameters.add("task", task_, "Which law to draw from; \"all\" sweeps them")
        .one_of(std::move(names))
        .sweeps_all();
  }

  void start(Context& /*context*/) {
    for (const Task& task : tasks()) {
      if (task.name == task_) law_ = task.law;
    }
    if (!law_.draw) throw BadInput("there is no task \"" + task_ + "\"");
  }

  void draw(std::size_t rows, const SampleBuilder& sample, Context& context) const {
    Pair pair = law_.draw(context.random());
    const auto secret = add_columns(sample.secret, "s", pair.a.size(), rows);
    const auto data = add_columns(sample.data, "x", pair.b.size(), rows);
    for (std::size_t row = 0; row < rows; ++row) {
      if (row > 0) pair = law_.draw(context.random());
      for (std::size_t i = 0; i < secret.size(); ++i) secret[i][row] = pair.a[i];
      for (std::size_t i = 0; i < data.size(); ++i) data[i][row] = pair.b[i];
    }
  }

  double information() const { return law_.information; }

 private:
  std::string task_ = "normal-1";
  Law law_;
};

}  // namespace
}  // namespace leaklab::benchmark

LEAKLAB_SOURCE(leaklab::benchmark::Benchmark)
