// The 40 tasks: each is a base law with known information, seen through one-to-one maps.
#pragma once

#include <functional>
#include <leaklab/random.hpp>
#include <string>
#include <vector>

namespace leaklab::benchmark {

using Point = std::vector<double>;

struct Pair {
  Point a;
  Point b;
};

struct Law {
  std::function<Pair(Random&)> draw;
  double information = 0;  // nats
};

struct Task {
  std::string name;
  Law law;
};

std::vector<Task> tasks();

}  // namespace leaklab::benchmark
