// A pair (A, B) with known information, and the parts that the families of tasks build it from.
#pragma once

#include <leaklab/frame.hpp>
#include <leaklab/random.hpp>

#include <functional>
#include <string>
#include <vector>

namespace leaklab::benchmark {

using Point = std::vector<double>;
using Function = std::function<double(double)>;

struct Pair {
  Point a;
  Point b;
};

// What the columns of one side hold.
struct Columns {
  ColumnType type = ColumnType::continuous;
  int levels = 0;  // of categories
};

struct Law {
  // Gives the next row. A series remembers its last row, so each sample draws from its own copy.
  std::function<Pair(Random&)> draw;
  double information = 0;  // nats
  Columns a{};
  Columns b{};
  bool serial = false;
};

// A law is made only when it is used, since some take a quadrature or large weights.
struct Task {
  std::string name;
  std::function<Law()> make;
};

std::vector<Task> beyond_normal_tasks();
std::vector<Task> embedding_tasks();
std::vector<Task> label_tasks();
std::vector<Task> short_tasks();
std::vector<Task> strong_tasks();
std::vector<Task> series_tasks();

Point normals(int dimension, Random& random);
Pair independent_normals(int dimension, Random& random);

// The first `linked` coordinates of A each have a partner in B, with correlation `rho`.
Law paired(int dimension, int linked, double rho);

// The `rho` with which so many pairs hold these nats.
double correlation_for(double nats, int linked);

// Both sides of a normal law with mean zero, divided by one random scale.
Law student(const Law& normal, int dimension, int freedom);

// A is one of the classes, each as likely. B is normal, with coordinate A moved by `distance`.
Law centres(int classes, int dimension, double distance);

// The mean of f(Z) for a standard normal Z and a smooth f.
double normal_mean(const Function& f);

// Of a choice between two, in nats.
double binary_entropy(double probability);

}  // namespace leaklab::benchmark
