// What the tests of the library share.
#pragma once

#include <gtest/gtest.h>

#include <leaklab/leaklab.hpp>

#include "end_to_end/examples.hpp"
#include "support/lab.hpp"

namespace leaklab::test {

// `group` is a fair bit, and `height` is N(0, 1) plus 1 in group b; `weight` has a correlation of
// 0.8 with `noise`.
inline Data people(std::size_t rows, std::uint64_t seed = 1) {
  Random random(seed);
  std::vector<std::string> group;
  std::vector<double> height;
  std::vector<double> noise;
  std::vector<double> weight;
  for (std::size_t row = 0; row < rows; ++row) {
    const bool second = random.below(2) == 1;
    group.emplace_back(second ? "b" : "a");
    height.push_back(random.normal() + (second ? 1 : 0));
    noise.push_back(random.normal());
    weight.push_back((0.8 * noise.back()) + (0.6 * random.normal()));
  }
  return Data().add("group", group).add("height", height).add("noise", noise).add("weight", weight);
}

inline SpecInput spec_on(const Data& table, const std::string& rest) {
  return {
      .text =
          "source = { use = 'table', path = 'people', secret = ['group'], data = ['height'] }\n" +
          rest,
      .tables = {{"people", table}}};
}

inline std::vector<double> values_of(const Results& results) {
  std::vector<double> values;
  for (const CellResult& cell : results.cells) {
    for (const leaklab::Row& row : cell.rows) values.push_back(row.value);
  }
  return values;
}

// Each test runs in this process, and again with workers.
class OnEachExecutor : public testing::TestWithParam<ExecutorKind> {
 protected:
  static Session session(Observer observer = {}) {
    return Session({.executor = GetParam(),
                    .plugin_path = {test_plugin_dir()},
                    .observer = std::move(observer)});
  }

  const Workspace folder_;
};

inline auto both_executors() {
  return testing::Values(ExecutorKind::in_process, ExecutorKind::workers);
}

}  // namespace leaklab::test
