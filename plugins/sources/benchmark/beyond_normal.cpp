// The 40 laws of Czyż, Grabowski, Vogt, Beerenwinkel and Marx, "Beyond Normal" (NeurIPS 2023). The
// task names are this project's. All are continuous and hold under 2 nats, so they say nothing of
// categories, ties or strong dependence.
#include <cmath>
#include <numbers>

#include "maps.hpp"
#include "special/special.hpp"

namespace leaklab::benchmark {
namespace {

using special::normal_cdf;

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
std::vector<std::pair<std::string, Law>> published_laws() {
  const Map cdf = each(normal_cdf);
  const Map half_cube = each([](double x) { return x * std::sqrt(std::abs(x)); });
  const Map arcsinh = each([](double x) { return std::asinh(x); });
  const Law normal = paired(1, 1, 0.75);
  const Law uniform = mapped(normal, cdf);
  const auto pairs = [](int dimension) { return paired(dimension, 2, 0.8); };

  std::vector<std::pair<std::string, Law>> all{
      {"normal-1", normal},
      {"cdf-normal-1", uniform},
      {"halfcube-normal-1", mapped(normal, half_cube)},
      {"bimodal-1", mapped(uniform, two_modes(0.3, 0, 5), two_modes(0.5, -1, 3))},
      {"wiggly-1", mapped(normal, each(wiggle_a), each(wiggle_b))},
      {"additive-0.1", additive(0.1)},
      {"additive-0.75", additive(0.75)},
      {"swissroll", mapped(uniform, roll, unchanged)},
  };
  for (const int d : {2, 3, 5, 25, 50}) all.emplace_back(numbered("dense", {d}), dense(d));
  for (const int d : {2, 3, 5, 25}) all.emplace_back(numbered("pairs", {d}), pairs(d));
  const auto add_mapped_pairs = [&](const std::string& name, const auto& map) {
    for (const int d : {3, 5, 25}) all.emplace_back(numbered(name, {d}), map(pairs(d)));
  };
  const auto turned = [](const Law& law) { return mapped(law, spiral(0), spiral(1)); };
  add_mapped_pairs("cdf-pairs", [&](const Law& law) { return mapped(law, cdf); });
  add_mapped_pairs("halfcube-pairs", [&](const Law& law) { return mapped(law, half_cube); });
  add_mapped_pairs("spiral-pairs", turned);
  add_mapped_pairs("spiral-cdf-pairs", [&](const Law& law) { return turned(mapped(law, cdf)); });
  const auto uncorrelated = [](int d, int v) { return student(paired(d, 0, 0), d, v); };
  using Sizes = std::vector<std::pair<int, int>>;
  for (const auto& [d, v] : Sizes{{1, 1}, {2, 1}, {2, 2}, {3, 2}, {3, 3}, {5, 2}, {5, 3}}) {
    all.emplace_back(numbered("student", {d, v}), uncorrelated(d, v));
  }
  for (const auto& [d, v] : Sizes{{1, 1}, {2, 1}, {3, 2}, {5, 2}}) {
    all.emplace_back(numbered("asinh-student", {d, v}), mapped(uncorrelated(d, v), arcsinh));
  }
  return all;
}

}  // namespace

std::vector<Task> beyond_normal_tasks() {
  std::vector<Task> tasks;
  for (const auto& named : published_laws()) {
    tasks.push_back({named.first, [law = named.second] { return law; }});
  }
  return tasks;
}

}  // namespace leaklab::benchmark
