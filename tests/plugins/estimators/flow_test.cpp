#include <gtest/gtest.h>

#include "flow/autoregressive.hpp"
#include "laws.hpp"
#include "support/workspace.hpp"

namespace leaklab::test {
namespace {

using information::Autoregressive;
using linear::Matrix;

class Flow : public testing::Test {
 protected:
  // The second column of each side is moved by a bend of the first.
  std::pair<Frame, Frame> bent(std::size_t rows, double nats) {
    auto [a, b] = normal_pairs(rows, 2, 2, nats, lab.random());
    for (ColumnSet* side : {&a, &b}) {
      (*side)[1] = plus((*side)[1], mapped((*side)[0], [](double x) { return std::abs(x); }),
                        side == &a ? 2 : -1);
    }
    return {numbers(a), numbers(b)};
  }

  bool said(std::string_view part) { return contains(lab.recorder().notes.back(), part); }

  Lab lab;
};

TEST_F(Flow, PassesTheLogarithmOfTheRowsByUnmixing) {
  auto [a, b] = normal_pairs(4000, 12, 12, 20, lab.random());
  for (Numbers& column : b) column = mapped(column, [](double x) { return std::exp(x); });
  for (Numbers& column : a) column = mapped(column, [](double x) { return std::tanh(x); });
  const Frame first = numbers(mixed(a, 12, lab.random()));
  const Frame second = numbers(mixed(b, 12, lab.random()));
  EXPECT_LT(lab.estimate("copula", first, second).value, 14);
  expect_solved(lab.estimate("flow", first, second, {{"layers", 0}, {"mixture", false}}), 20);
  EXPECT_TRUE(said("unmixing"));
}

TEST_F(Flow, StraightensABend) {
  const auto [a, b] = bent(2000, 5);
  expect_solved(lab.estimate("flow", a, b, {{"mixture", false}, {"steps", 1500}}), 5);
  EXPECT_TRUE(said("neural"));
}

TEST_F(Flow, TrainsAlikeInLibTorch) {
  if (!std::filesystem::exists(build_dir() / "lib/leaklab/autograd.so"))
    GTEST_SKIP() << "built without LibTorch";
  const auto [a, b] = bent(1000, 3);
  const auto value = [&](bool fused) {
    return Lab()
        .estimate("flow", a, b,
                  {{"mixture", false}, {"steps", 200}, {"layers", 2}, {"fused", fused}})
        .value;
  };
  const double fused = value(true);
  EXPECT_GT(fused, lab.estimate("copula", a, b).value + 0.3);
  EXPECT_NEAR(value(false), fused, 0.02);
}

TEST(AutoregressiveMap, ReportsTheJacobianThatItHas) {
  Random random(1);
  constexpr std::size_t size = 3;
  Autoregressive map(size, {.layers = 2, .width = 16}, random);
  const auto noise = [&](std::size_t columns) {
    Matrix lines(size, columns);
    for (double& value : lines.values()) value = random.normal();
    return lines;
  };
  Numbers stretches(64);
  for (int step = 0; step < 20; ++step) {
    Matrix lines = noise(64);
    map.forward(lines, stretches, Autoregressive::Version::training);
    map.descend(noise(64), 0.03);
  }
  // A point, and the same moved a little along each axis.
  constexpr double step = 1e-3;
  Matrix points(size, size + 1);
  for (std::size_t k = 0; k < size; ++k) {
    std::ranges::fill(points[k], random.normal());
    points[k][k] += step;
  }
  stretches.assign(size + 1, 0);
  map.forward(points, stretches, Autoregressive::Version::training);
  Matrix slopes(size, size);
  for (std::size_t k = 0; k < size; ++k) {
    for (std::size_t axis = 0; axis < size; ++axis)
      slopes[k][axis] = (points[k][axis] - points[k][size]) / step;
  }
  double measured = 0;
  for (const double value : spectrum(gram(slopes)).values) measured += std::log(value) / 2;
  ASSERT_GT(std::abs(stretches[size]), 0.05);
  EXPECT_NEAR(stretches[size], measured, 0.01);
}

TEST(FlowOnFewRows, NamesItselfInTheRefusal) {
  Lab lab;
  const auto [a, b] = normal_pairs(40, 30, 0, 0, lab.random());
  try {
    lab.estimate("flow", numbers(a), numbers(b));
    ADD_FAILURE() << "40 rows cannot fit 60 columns";
  } catch (const Skipped& refusal) {
    EXPECT_TRUE(contains(refusal.what(), "flow needs at least")) << refusal.what();
  }
}

}  // namespace
}  // namespace leaklab::test
