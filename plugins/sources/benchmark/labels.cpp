// A is a label and B has many columns. A name ends in CLASSESxCOLUMNS.
#include <cmath>
#include <numbers>

#include "maps.hpp"

namespace leaklab::benchmark {
namespace {

constexpr Columns two_classes{ColumnType::categorical, 2};

// A share of the rows is in class 1, which is moved by `distance`.
Law two_normals(int dimension, double share, double distance) {
  const auto draw = [=](Random& random) {
    const double label = random.uniform() < share ? 1 : 0;
    Pair pair{{label}, normals(dimension, random)};
    pair.b[0] += distance * label;
    return pair;
  };
  const auto doubt_around = [=](double centre) {
    return normal_mean([=](double z) {
      const double odds = share / (1 - share) * std::exp(distance * (centre + z - distance / 2));
      return binary_entropy(1 / (1 + odds));
    });
  };
  const double doubt = (1 - share) * doubt_around(0) + share * doubt_around(distance);
  return {draw, binary_entropy(share) - doubt, two_classes};
}

// Two coordinates are each moved by ± `distance`, and the label says whether the signs differ.
Law exclusive_or(int dimension, double distance) {
  const auto draw = [=](Random& random) {
    const std::uint64_t first = random.below(2);
    const std::uint64_t second = random.below(2);
    Pair pair{{static_cast<double>(first ^ second)}, normals(dimension, random)};
    pair.b[0] += first == 1 ? distance : -distance;
    pair.b[1] += second == 1 ? distance : -distance;
    return pair;
  };
  const auto mean_sign = [=](double z) { return std::tanh(distance * (distance + z)); };
  const double doubt = normal_mean([&](double x) {
    return normal_mean(
        [&](double y) { return binary_entropy((1 + mean_sign(x) * mean_sign(y)) / 2); });
  });
  return {draw, std::numbers::ln2 - doubt, two_classes};
}

// Of two even classes and a count from 0 to `most`, which has the probability `mass(label, count)`.
double information_of_count(int most, const std::function<double(int, int)>& mass) {
  double doubt = 0;
  for (int count = 0; count <= most; ++count) {
    const double both = mass(0, count) + mass(1, count);
    doubt += both / 2 * binary_entropy(mass(0, count) / both);
  }
  return std::numbers::ln2 - doubt;
}

double poisson_count(double rate, Random& random) {
  double count = 0;
  double time = random.exponential();
  while (time < rate) {
    ++count;
    time += random.exponential();
  }
  return count;
}

// Poisson counts of rate 1, but `raised` in the first columns of class 1. Their sum is sufficient.
Law counts(int dimension, int telling, double raised) {
  const auto draw = [=](Random& random) {
    const std::uint64_t label = random.below(2);
    Pair pair{{static_cast<double>(label)}, Point(dimension)};
    for (int i = 0; i < dimension; ++i) {
      pair.b[i] = poisson_count(label == 1 && i < telling ? raised : 1, random);
    }
    return pair;
  };
  const auto mass = [=](int label, int sum) {
    const double rate = telling * (label == 1 ? raised : 1);
    return std::exp(sum * std::log(rate) - rate) / std::tgamma(sum + 1);
  };
  const int most = static_cast<int>(4 * telling * raised);
  return {draw, information_of_count(most, mass), two_classes, {ColumnType::integer}};
}

// Each of the first columns repeats the label with the probability `right`; the others are coins.
Law votes(int dimension, int telling, double right) {
  const auto draw = [=](Random& random) {
    const auto label = static_cast<double>(random.below(2));
    Pair pair{{label}, Point(dimension)};
    for (int i = 0; i < dimension; ++i) {
      pair.b[i] = random.uniform() < (i < telling ? right : 0.5) ? label : 1 - label;
    }
    return pair;
  };
  const auto mass = [=](int label, int ones) {
    const int agreeing = label == 1 ? ones : telling - ones;
    const double ways =
        std::tgamma(telling + 1) / std::tgamma(ones + 1) / std::tgamma(telling - ones + 1);
    return ways * std::pow(right, agreeing) * std::pow(1 - right, telling - agreeing);
  };
  return {draw, information_of_count(telling, mass), two_classes, two_classes};
}

// The first coordinates, which tell the classes, get three times the scale of the others.
Law prominent(const Law& law, int telling, int dimension) {
  const Map stretch = [=](Point& point) {
    for (int i = 0; i < telling; ++i) point[i] *= 3;
  };
  return mapped(mapped(law, unchanged, stretch), unchanged, rotation(dimension, 1));
}

}  // namespace

std::vector<Task> label_tasks() {
  return {
      {"linear-2x100",
       [] { return mapped(two_normals(100, 0.5, 2), unchanged, rotation(100, 1)); }},
      {"rare-2x300", [] { return two_normals(300, 0.05, 3); }},
      {"centres-10x768", [] { return prominent(centres(10, 768, 3), 10, 768); }},
      {"network-5x256", [] { return mapped(centres(5, 12, 2.5), unchanged, network(256, 1)); }},
      {"xor-2x50", [] { return mapped(exclusive_or(50, 2), unchanged, rotation(50, 1)); }},
      {"counts-2x200", [] { return counts(200, 20, 1.6); }},
      {"votes-2x60", [] { return votes(60, 15, 0.7); }},
  };
}

}  // namespace leaklab::benchmark
