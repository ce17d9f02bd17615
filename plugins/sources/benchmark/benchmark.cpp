// Laws of a pair (A, B) with known information, to compare estimators on; S = A and X = B. The 40
// of "Beyond Normal" have plain names, and the others are named FAMILY/TASK.
#include <leaklab/plugin.hpp>

#include "law.hpp"

namespace leaklab::benchmark {
namespace {

struct Family {
  std::string prefix;
  std::vector<Task> tasks;
};

std::vector<Family> families() {
  return {{"", beyond_normal_tasks()}, {"embedding/", embedding_tasks()},
          {"label/", label_tasks()},   {"short/", short_tasks()},
          {"strong/", strong_tasks()}, {"series/", series_tasks()}};
}

std::vector<std::span<double>> add_columns(const FrameBuilder& frame, const std::string& prefix,
                                           Columns kind, std::size_t count, std::size_t rows) {
  std::vector<std::string> levels(kind.levels);
  for (std::size_t level = 0; level < levels.size(); ++level) levels[level] = std::to_string(level);
  std::vector<std::span<double>> columns;
  for (std::size_t i = 1; i <= count; ++i) {
    const std::string name = prefix + std::to_string(i);
    columns.push_back(levels.empty() ? frame.add(name, rows, kind.type)
                                     : frame.add_categorical(name, rows, levels));
  }
  return columns;
}

class Benchmark {
 public:
  static constexpr auto name = "benchmark";
  static constexpr auto summary =
      "Known information: the 40 \"Beyond Normal\" tasks, and five more families";

  void declare(Parameters& parameters) {
    std::vector<std::string> names;
    for (const Family& family : families()) {
      if (!family.prefix.empty()) names.push_back(family.prefix + "all");
      for (const Task& task : family.tasks) names.push_back(family.prefix + task.name);
    }
    parameters
        .add("task", task_,
             R"(Which law to draw from; "all" sweeps the 40, and "FAMILY/all" a family)")
        .one_of(std::move(names))
        .sweeps_all();
  }

  void start(Context& /*context*/) {
    for (const Family& family : families()) {
      for (const Task& task : family.tasks) {
        if (family.prefix + task.name == task_) law_ = task.make();
      }
    }
    if (!law_.draw) throw BadInput("\"" + task_ + "\" is not a single task");
  }

  void draw(std::size_t rows, const SampleBuilder& sample, Context& context) const {
    const auto next = law_.draw;  // NOLINT(performance-unnecessary-copy-initialization): see Law
    Pair pair = next(context.random());
    const auto secret = add_columns(sample.secret, "s", law_.a, pair.a.size(), rows);
    const auto data = add_columns(sample.data, "x", law_.b, pair.b.size(), rows);
    for (std::size_t row = 0; row < rows; ++row) {
      if (row > 0) pair = next(context.random());
      for (std::size_t i = 0; i < secret.size(); ++i) secret[i][row] = pair.a[i];
      for (std::size_t i = 0; i < data.size(); ++i) data[i][row] = pair.b[i];
    }
  }

  Dependence dependence() const { return {.serial = law_.serial}; }

  double information() const { return law_.information; }

 private:
  std::string task_ = "normal-1";
  Law law_;
};

}  // namespace
}  // namespace leaklab::benchmark

LEAKLAB_SOURCE(leaklab::benchmark::Benchmark)
