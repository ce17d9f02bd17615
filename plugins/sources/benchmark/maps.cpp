#include "maps.hpp"

#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

namespace leaklab::benchmark {
namespace {

// One-to-one on points of at most `units` coordinates, as normal weights have full rank.
Map layer(int units, Random& random) {
  std::vector<Point> weights(units);
  for (Point& row : weights) row = normals(units, random);
  const Point biases = normals(units, random);
  return [=](Point& point) {
    const double gain = 1.5 / std::sqrt(point.size());
    Point outputs(units);
    for (int i = 0; i < units; ++i) {
      const double sum = std::inner_product(point.begin(), point.end(), weights[i].begin(), 0.0);
      outputs[i] = std::tanh(gain * sum + biases[i] / 2);
    }
    point = std::move(outputs);
  };
}

}  // namespace

Law mapped(const Law& law, const Map& of_a, const Map& of_b) {
  Law result = law;
  result.draw = [draw = law.draw, of_a, of_b](Random& random) {
    Pair pair = draw(random);
    of_a(pair.a);
    of_b(pair.b);
    return pair;
  };
  return result;
}

Law mapped(const Law& law, const Map& of_both) { return mapped(law, of_both, of_both); }

Law mapped_apart(const Law& law, Map (*map)(int, std::uint64_t), int size) {
  return mapped(law, map(size, 1), map(size, 2));
}

void unchanged(Point& /*point*/) {}

Map each(const Function& change) {
  return [=](Point& point) {
    for (double& x : point) x = change(x);
  };
}

Map spiral(std::size_t first, double speed) {
  return [=](Point& point) {
    const double angle = speed *
                         std::inner_product(point.begin(), point.end(), point.begin(), 0.0) /
                         static_cast<double>(point.size());
    const double x = point[first];
    const double y = point[first + 1];
    point[first] = x * std::cos(angle) - y * std::sin(angle);
    point[first + 1] = x * std::sin(angle) + y * std::cos(angle);
  };
}

// Each round turns random pairs by 45° and so doubles a coordinate's reach. Twice the rounds that
// could reach all columns cost far less than a matrix.
Map rotation(int dimension, std::uint64_t seed) {
  Random random(seed);
  std::vector<std::vector<std::size_t>> rounds(2 *
                                               std::bit_width(static_cast<unsigned>(dimension)));
  for (auto& order : rounds) order = random.permutation(dimension);
  return [=](Point& point) {
    for (const auto& order : rounds) {
      for (std::size_t i = 1; i < order.size(); i += 2) {
        const double x = point[order[i - 1]];
        const double y = point[order[i]];
        point[order[i - 1]] = (x - y) / std::numbers::sqrt2;
        point[order[i]] = (x + y) / std::numbers::sqrt2;
      }
    }
  };
}

Map network(int columns, std::uint64_t seed) {
  Random random(seed);
  const Map hidden = layer(columns / 2, random);
  const Map last = layer(columns, random);
  return [=](Point& point) {
    hidden(point);
    last(point);
  };
}

Law embedded(const Law& law, int dimension) {
  const Map fade = [](Point& point) {
    for (std::size_t i = 0; i < point.size(); ++i) point[i] /= std::sqrt(i + 1);
  };
  return mapped_apart(mapped(law, fade), rotation, dimension);
}

Law padded(const Law& law, int columns) {
  Law result = law;
  result.draw = [draw = law.draw, columns](Random& random) {
    Pair pair = draw(random);
    for (Point* side : {&pair.a, &pair.b}) {
      for (int i = 0; i < columns; ++i) side->push_back(random.normal());
    }
    return pair;
  };
  return result;
}

}  // namespace leaklab::benchmark
