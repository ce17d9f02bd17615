#include "law.hpp"

#include <cmath>
#include <numbers>

#include "special/special.hpp"

namespace leaklab::benchmark {
namespace {

// The trapezoid rule converges exponentially on a smooth function that vanishes at both ends.
double integral(const Function& f, double reach, int steps_a_side) {
  const double step = reach / steps_a_side;
  double sum = 0;
  for (int i = -steps_a_side; i <= steps_a_side; ++i) sum += f(i * step);
  return sum * step;
}

// I = ln K + d² - E ln S, where S sums exp(d B_k) over the K classes. Its terms are independent,
// so ln S = ∫ exp(-e^u) - exp(-e^u S) du turns a K-fold integral into a double one.
double information_of_centres(int classes, double distance) {
  const auto gap = [=](double u) {
    const auto term = [=](double mean) {
      return normal_mean([=](double z) { return std::exp(-std::exp(u + distance * (z + mean))); });
    };
    return std::exp(-std::exp(u)) - term(distance) * std::pow(term(0), classes - 1);
  };
  return std::log(classes) + distance * distance - integral(gap, 50, 200);
}

}  // namespace

Point normals(int dimension, Random& random) {
  Point point(dimension);
  for (double& x : point) x = random.normal();
  return point;
}

Pair independent_normals(int dimension, Random& random) {
  Pair pair;
  pair.a = normals(dimension, random);
  pair.b = normals(dimension, random);
  return pair;
}

Law paired(int dimension, int linked, double rho) {
  const auto draw = [=](Random& random) {
    Pair pair = independent_normals(dimension, random);
    for (int i = 0; i < linked; ++i) {
      pair.b[i] = rho * pair.a[i] + std::sqrt(1 - rho * rho) * pair.b[i];
    }
    return pair;
  };
  return {draw, linked * std::abs(std::log(1 - rho * rho)) / 2};
}

double correlation_for(double nats, int linked) {
  return std::sqrt(-std::expm1(-2 * nats / linked));
}

Law student(const Law& normal, int dimension, int freedom) {
  const auto draw = [=](Random& random) {
    Pair pair = normal.draw(random);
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
  const double of_scale = f(freedom) + f(freedom + 2 * dimension) - 2 * f(freedom + dimension);
  return {draw, normal.information + of_scale};
}

Law centres(int classes, int dimension, double distance) {
  const auto draw = [=](Random& random) {
    const std::uint64_t label = random.below(classes);
    Pair pair{{static_cast<double>(label)}, normals(dimension, random)};
    pair.b[label] += distance;
    return pair;
  };
  return {draw, information_of_centres(classes, distance), {ColumnType::categorical, classes}};
}

double normal_mean(const Function& f) {
  const auto weighted = [&](double z) { return f(z) * std::exp(-z * z / 2); };
  return integral(weighted, 8, 160) / std::sqrt(2 * std::numbers::pi);
}

double binary_entropy(double probability) {
  if (probability <= 0 || probability >= 1) return 0;
  return -probability * std::log(probability) - (1 - probability) * std::log1p(-probability);
}

}  // namespace leaklab::benchmark
