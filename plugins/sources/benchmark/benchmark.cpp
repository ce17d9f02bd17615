// The 40 laws of Czyż, Grabowski, Vogt, Beerenwinkel and Marx, "Beyond Normal" (NeurIPS 2023), each
// a pair (A, B) with known information; S = A and X = B. The task names are this project's. All are
// continuous and hold under 2 nats, so they say nothing of categories, ties or strong dependence.
#include <leaklab/plugin.hpp>

#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

#include "special/special.hpp"

namespace leaklab::benchmark {
namespace {

using special::normal_cdf;
using Point = std::vector<double>;
using Map = std::function<void(Point&)>;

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

Pair independent_normals(int dimension, Random& random) {
  Pair pair{Point(dimension), Point(dimension)};
  for (double& x : pair.a) x = random.normal();
  for (double& x : pair.b) x = random.normal();
  return pair;
}

// The first `linked` coordinates of A each have a partner in B.
Law paired(int dimension, int linked, double rho) {
  const auto draw = [=](Random& random) {
    Pair pair = independent_normals(dimension, random);
    for (int i = 0; i < linked; ++i) {
      pair.b[i] = rho * pair.a[i] + std::sqrt(1 - rho * rho) * pair.b[i];
    }
    return pair;
  };
  return {draw, -linked * std::log(1 - rho * rho) / 2};
}

Law additive(double width) {
  const auto draw = [=](Random& random) {
    const double a = random.uniform();
    return Pair{{a}, {a + random.uniform(-width, width)}};
  };
  return {draw, width <= 0.5 ? width - std::log(2 * width) : 1 / (4 * width)};
}

// Every correlation is ½, so the determinant of m coordinates is (m + 1) / 2^m.
Law dense(int dimension) {
  const auto draw = [=](Random& random) {
    Pair pair = independent_normals(dimension, random);
    const double shared = random.normal();
    for (Point* side : {&pair.a, &pair.b}) {
      for (double& x : *side) x = (x + shared) / std::numbers::sqrt2;
    }
    return pair;
  };
  return {draw, std::log(dimension + 1) - std::log(2 * dimension + 1) / 2};
}

Law student(int dimension, int freedom) {
  const auto draw = [=](Random& random) {
    Pair pair = independent_normals(dimension, random);
    double chi_square = 0;
    for (int i = 0; i < freedom; ++i) chi_square += std::pow(random.normal(), 2);
    for (Point* side : {&pair.a, &pair.b}) {
      for (double& x : *side) x /= std::sqrt(chi_square / freedom);
    }
    return pair;
  };
  const auto f = [](double t) {
    return std::log(std::tgamma(t / 2)) - t / 2 * special::digamma(t / 2);
  };
  return {draw, f(freedom) + f(freedom + 2 * dimension) - 2 * f(freedom + dimension)};
}

Law mapped(const Law& law, const Map& of_a, const Map& of_b) {
  const auto draw = [=](Random& random) {
    Pair pair = law.draw(random);
    of_a(pair.a);
    of_b(pair.b);
    return pair;
  };
  return {draw, law.information};
}

Law mapped(const Law& law, const Map& of_both) { return mapped(law, of_both, of_both); }

Map each(const std::function<double(double)>& change) {
  return [=](Point& point) {
    for (double& x : point) x = change(x);
  };
}

// Turns coordinates `first` and `first + 1` by the mean square of all.
Map spiral(std::size_t first) {
  return [=](Point& point) {
    const double angle = std::inner_product(point.begin(), point.end(), point.begin(), 0.0) /
                         static_cast<double>(point.size());
    const double x = point[first];
    const double y = point[first + 1];
    point[first] = x * std::cos(angle) - y * std::sin(angle);
    point[first + 1] = x * std::sin(angle) + y * std::cos(angle);
  };
}

// The quantile function of share N(left, 1) + (1 - share) N(right, 1), by bisection.
Map two_modes(double share, double left, double right) {
  return each([=](double probability) {
    double low = left - 10;
    double high = right + 10;
    for (int halving = 0; halving < 56; ++halving) {
      const double x = (low + high) / 2;
      const double below = share * normal_cdf(x - left) + (1 - share) * normal_cdf(x - right);
      (below < probability ? low : high) = x;
    }
    return low;
  });
}

double wiggle_a(double x) {
  return x + 0.4 * std::sin(x) + 0.2 * std::sin(1.7 * x + 1) + 0.03 * std::sin(3.3 * x - 2.5);
}

double wiggle_b(double x) {
  return x - 0.4 * std::sin(0.4 * x) + 0.17 * std::sin(1.3 * x + 3.5) +
         0.02 * std::sin(4.3 * x - 2.5);
}

void roll(Point& point) {
  const double t = 1.5 * std::numbers::pi * (1 + 2 * point[0]);
  point = {t * std::cos(t) / 21, t * std::sin(t) / 21};
}

std::string numbered(std::string name, std::initializer_list<int> numbers) {
  for (const int number : numbers) name.append("-").append(std::to_string(number));
  return name;
}

// Each is a base law with known information, seen through one-to-one maps.
std::vector<Task> tasks() {
  const Map cdf = each(normal_cdf);
  const Map half_cube = each([](double x) { return x * std::sqrt(std::abs(x)); });
  const Map arcsinh = each([](double x) { return std::asinh(x); });
  const Law normal = paired(1, 1, 0.75);
  const Law uniform = mapped(normal, cdf);
  const auto pairs = [](int dimension) { return paired(dimension, 2, 0.8); };

  std::vector<Task> all{
      {"normal-1", normal},
      {"cdf-normal-1", uniform},
      {"halfcube-normal-1", mapped(normal, half_cube)},
      {"bimodal-1", mapped(uniform, two_modes(0.3, 0, 5), two_modes(0.5, -1, 3))},
      {"wiggly-1", mapped(normal, each(wiggle_a), each(wiggle_b))},
      {"additive-0.1", additive(0.1)},
      {"additive-0.75", additive(0.75)},
      {"swissroll", mapped(uniform, roll, [](Point& /*unchanged*/) {})},
  };
  for (const int d : {2, 3, 5, 25, 50}) all.push_back({numbered("dense", {d}), dense(d)});
  for (const int d : {2, 3, 5, 25}) all.push_back({numbered("pairs", {d}), pairs(d)});
  const auto add_mapped_pairs = [&](const std::string& name, const auto& map) {
    for (const int d : {3, 5, 25}) all.push_back({numbered(name, {d}), map(pairs(d))});
  };
  const auto turned = [](const Law& law) { return mapped(law, spiral(0), spiral(1)); };
  add_mapped_pairs("cdf-pairs", [&](const Law& law) { return mapped(law, cdf); });
  add_mapped_pairs("halfcube-pairs", [&](const Law& law) { return mapped(law, half_cube); });
  add_mapped_pairs("spiral-pairs", turned);
  add_mapped_pairs("spiral-cdf-pairs", [&](const Law& law) { return turned(mapped(law, cdf)); });
  using Sizes = std::vector<std::pair<int, int>>;
  for (const auto& [d, v] : Sizes{{1, 1}, {2, 1}, {2, 2}, {3, 2}, {3, 3}, {5, 2}, {5, 3}}) {
    all.push_back({numbered("student", {d, v}), student(d, v)});
  }
  for (const auto& [d, v] : Sizes{{1, 1}, {2, 1}, {3, 2}, {5, 2}}) {
    all.push_back({numbered("asinh-student", {d, v}), mapped(student(d, v), arcsinh)});
  }
  return all;
}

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
