#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>
#include <leaklab/random.hpp>

#include "neighbours/mixed_space.hpp"

namespace leaklab::neighbours {
namespace {

using columns::Table;

struct Points {
  Table numeric;
  Table codes;

  std::size_t rows() const { return codes.front().size(); }

  double distance(std::size_t i, std::size_t j) const {
    if (codes[0][i] != codes[0][j]) return INFINITY;
    double largest = 0;
    for (const auto& x : numeric) largest = std::max(largest, std::abs(x[i] - x[j]));
    return largest;
  }
};

// Laws that strain a search: ties, scales far apart, and gaps that single precision cannot see.
double draw(std::size_t law, Random& random) {
  switch (law) {
    case 0:
      return random.normal();
    case 1:
      return 0.1 * std::round(2 * random.normal());
    case 2:
      return random.below(2) == 0 ? 0 : std::exp(8 * random.normal());
    case 3:
      return static_cast<double>(random.below(3)) + 1e-8 * random.normal();
    default:
      return 1e-42 * random.normal();
  }
}

Points random_points(std::size_t dimensions, Random& random) {
  const std::size_t rows = 2 + random.below(400);
  Points points{Table(dimensions, std::vector<double>(rows)), {std::vector<double>(rows)}};
  const std::size_t shared_law = random.below(8);
  for (auto& values : points.numeric) {
    const std::size_t law = shared_law < 5 ? shared_law : random.below(5);
    for (double& value : values) value = draw(law, random);
  }
  if (random.below(3) == 0) {
    for (double& code : points.codes[0]) code = std::floor(random.exponential());
  }
  return points;
}

void expect_all_pairs_agree(const Points& points, std::size_t k, bool with_rows) {
  std::vector<Axis> owned(points.numeric.begin(), points.numeric.end());
  std::vector<Axis*> axes;
  axes.reserve(owned.size());
  for (Axis& axis : owned) axes.push_back(&axis);
  MixedSpace space(axes, columns::views_of(points.codes), points.rows());
  const Nearest nearest = space.nearest(k, with_rows, {});

  // Radii at the distance of some other row, so that every shell has a row in it.
  std::vector<double> radii(points.rows());
  for (std::size_t i = 0; i < radii.size(); ++i) {
    radii[i] = i % 7 == 0 ? no_radius : points.distance(i, (i * i + 1) % radii.size());
  }
  const std::vector<Count> counts = space.count(radii, {});

  for (std::size_t i = 0; i < points.rows(); ++i) {
    std::vector<double> distances(k, INFINITY);
    Count expected;
    for (std::size_t j = 0; j < points.rows(); ++j) {
      if (j == i) continue;
      const double distance = distances.emplace_back(points.distance(i, j));
      if (distance <= outer_edge(radii[i])) {
        ++(distance < inner_edge(radii[i]) ? expected.inside : expected.shell);
      }
    }
    std::partial_sort(distances.data(), &distances[k], distances.data() + distances.size());
    ASSERT_EQ(nearest.kth_distance[i], distances[k - 1]) << "row " << i;
    ASSERT_EQ(counts[i], expected) << "row " << i;
    for (std::size_t j = 0; with_rows && std::isfinite(distances[k - 1]) && j < k; ++j) {
      ASSERT_EQ(points.distance(i, nearest.rows[i * k + j]), distances[j]);
    }
  }
}

TEST(Neighbours, EverySearchEqualsAllPairs) {
  Random random(1);
  for (const std::size_t dimensions : {0, 1, 2, 3, 4, 9}) {
    for (int trial = 0; trial < 60; ++trial) {
      SCOPED_TRACE(testing::Message() << dimensions << " dimensions, trial " << trial);
      const std::size_t k = 1 + random.below(14);
      expect_all_pairs_agree(random_points(dimensions, random), k,
                             dimensions > 0 && trial % 4 == 0);
    }
  }
}

TEST(Neighbours, EveryInstructionSetEqualsAllPairs) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    Random random(2);
    for (int trial = 0; trial < 20; ++trial)
      expect_all_pairs_agree(random_points(2 + trial % 2, random), 3, false);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace leaklab::neighbours
