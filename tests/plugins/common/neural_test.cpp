#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <atomic>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "neural/encoding.hpp"
#include "neural/kernels.hpp"
#include "neural/trainer.hpp"
#include "support/lab.hpp"
#include "support/libtorch.hpp"

namespace {
std::atomic<std::size_t> allocations = 0;
}

// Not inlined, or the compiler sees malloc paired with delete.
[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocations;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace leaklab::neural {
namespace {

constexpr Bound kBounds[] = {Bound::donsker_varadhan, Bound::nwj, Bound::infonce, Bound::smile};

std::vector<float> normals(std::size_t count, Random& random) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random.normal());
  return values;
}

// Relative to the length of `expected`: single precision sums differ with their order.
double relative_gap(std::span<const float> actual, std::span<const float> expected) {
  double gap = 0;
  double length = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    gap += std::pow(actual[i] - expected[i], 2);
    length += std::pow(expected[i], 2);
  }
  return gap == 0 ? 0 : std::sqrt(gap / length);
}

template <class Work>
void on_each_instruction_set(const Work& work) {
  for (std::int64_t left = hwy::SupportedTargets(); left != 0; left &= left - 1) {
    const std::int64_t best = left & -left;
    SCOPED_TRACE(hwy::TargetName(best));
    hwy::SetSupportedTargetsForTest(left);
    work();
  }
  hwy::SetSupportedTargetsForTest(0);
}

struct Pass {
  std::vector<float> outputs;
  std::vector<float> by_weight;
  std::vector<float> by_input;
};

Pass run_pass(Network& network, const Shape& shape, std::size_t rows) {
  Random random(rows);
  const std::vector<float> weights = initial_weights(shape, 1, random);
  Pass pass{{}, std::vector<float>(weights.size(), 1), std::vector<float>(shape.inputs * rows)};
  for (std::size_t unit = 0; unit < shape.inputs; ++unit) {
    std::ranges::copy(normals(rows, random), &network.inputs()(unit, 0));
  }
  const Block outputs = network.forward(weights, rows);
  for (std::size_t unit = 0; unit < shape.outputs; ++unit) {
    pass.outputs.insert(pass.outputs.end(), &outputs(unit, 0), &outputs(unit, 0) + rows);
    std::ranges::copy(normals(rows, random), &network.output_gradient()(unit, 0));
  }
  network.backward(pass.by_weight, {pass.by_input.data(), rows});
  return pass;
}

TEST(FusedNetwork, MatchesAutogradOnAnyShapeAndInstructionSet) {
  if (!test::has_libtorch()) GTEST_SKIP() << "built without LibTorch";
  on_each_instruction_set([] {
    Random random(1);
    for (int trial = 0; trial < 25; ++trial) {
      const Shape shape{1 + random.below(12), random.below(4), 1 + random.below(40),
                        1 + random.below(8)};
      const auto fused = make_fused_network(shape);
      const auto autograd = make_network(shape, Engine::autograd_cpu, 256);
      // A full chunk first, so that a short one finds stale values in its padding.
      for (const std::size_t rows : {std::size_t{256}, std::size_t{1 + random.below(255)}}) {
        const Pass actual = run_pass(*fused, shape, rows);
        const Pass expected = run_pass(*autograd, shape, rows);
        EXPECT_LT(relative_gap(actual.outputs, expected.outputs), 1e-4);
        EXPECT_LT(relative_gap(actual.by_weight, expected.by_weight), 1e-4);
        EXPECT_LT(relative_gap(actual.by_input, expected.by_input), 1e-4);
      }
    }
  });
}

TEST(Weights, FollowAdamsFormula) {
  on_each_instruction_set([] {
    Weights weights({1.0F}, {.momentum = 0.8, .weight_decay = 2});
    double expected = 1;
    double mean = 0;
    double square = 0;
    for (int step = 1; step <= 50; ++step) {
      const double gradient = std::sin(step) + 0.3;
      weights.gradient()[0] += static_cast<float>(gradient);
      weights.descend(0.01);
      mean = 0.8 * mean + 0.2 * gradient;
      square = 0.999 * square + 0.001 * gradient * gradient;
      expected = expected * std::exp(-0.02) - 0.01 * mean / (1 - std::pow(0.8, step)) /
                                                  std::sqrt(square / (1 - std::pow(0.999, step)));
    }
    EXPECT_NEAR(weights.values()[0], expected, 1e-5);
  });
}

TEST(Kernels, NoiseLikelihoodsFollowTheirFormula) {
  on_each_instruction_set([] {
    Random random(2);
    Panel centres(2, kRowMultiple);
    std::ranges::copy(normals(2 * kRowMultiple, random), centres[0]);
    const std::vector<float> point{0.5F, -1};
    std::vector<float> out(kRowMultiple);
    for (const int power : {1, 2}) {
      kernels().noise_likelihoods(point.data(), centres, power, out.data());
      for (std::size_t i = 0; i < out.size(); ++i) {
        EXPECT_NEAR(-std::log(out[i]),
                    std::pow(std::abs(centres[0][i] - 0.5), power) +
                        std::pow(std::abs(centres[1][i] + 1), power),
                    1e-4);
      }
    }
  });
}

// More rows than one fused chunk holds.
class CriticTest : public testing::Test {
 protected:
  static constexpr std::size_t kRows = 600;
  static constexpr Shape kShape{3, 2, 12, 1};

  Critic critic(Bound bound, Engine engine = Engine::fused) const {
    return {{.bound = bound}, make_network(kShape, engine, 8 * kRows), Weights(weights)};
  }
  Pairs batch() const { return {{&a, rows}, {&b, rows}}; }

  // The slope of the objective as `values` move along `direction`.
  double slope(Bound bound, std::vector<float>& values, std::span<const float> direction) {
    constexpr float kStep = 1e-3F;
    const std::vector<float> start = values;
    double difference = 0;
    for (const float sign : {1.0F, -1.0F}) {
      for (std::size_t i = 0; i < start.size(); ++i) {
        values[i] = start[i] + sign * kStep * direction[i];
      }
      difference += sign * critic(bound).differentiate(batch());
    }
    values = start;
    return difference / (2 * kStep);
  }

  Random random{3};
  Features a{1, 1, 0, normals(kRows, random), {}};
  Features b{2, 2, 0, normals(2 * kRows, random), {}};
  std::vector<Row> rows = shuffled_rows(kRows, random);
  std::vector<float> weights = initial_weights(kShape, 1, random);
};

double dot(std::span<const float> left, std::span<const float> right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

TEST_F(CriticTest, GradientIsTheSlopeOfEachObjective) {
  for (const Bound bound : kBounds) {
    Critic subject = critic(bound);
    subject.differentiate(batch());
    const auto gradient = subject.weights().gradient();
    const double length = std::sqrt(dot(gradient, gradient));
    std::vector<float> direction(gradient.begin(), gradient.end());
    for (float& value : direction) value /= static_cast<float>(length);
    EXPECT_NEAR(slope(bound, weights, direction), -length, 0.01 * length);
  }
}

TEST_F(CriticTest, GradientByTheInputsIsTheSlopeOfTheBound) {
  std::iota(rows.begin(), rows.end(), Row{0});
  std::vector<float> gradient(2 * kRows);
  critic(Bound::donsker_varadhan).differentiate(batch(), gradient);
  const double length = std::sqrt(dot(gradient, gradient));
  for (float& value : gradient) value /= static_cast<float>(length);
  EXPECT_NEAR(slope(Bound::donsker_varadhan, b.values, gradient), -length, 0.01 * length);
}

TEST_F(CriticTest, ChunkedStepMatchesAutogradOnTheWholeBatch) {
  if (!test::has_libtorch()) GTEST_SKIP() << "built without LibTorch";
  for (const Bound bound : kBounds) {
    Critic fused = critic(bound);
    Critic autograd = critic(bound, Engine::autograd_cpu);
    EXPECT_NEAR(fused.differentiate(batch()), autograd.differentiate(batch()), 1e-5);
    EXPECT_LT(relative_gap(fused.weights().gradient(), autograd.weights().gradient()), 1e-4);
  }
}

// Raising T by 1 multiplies the batch's mean of exp T by e, and the average by 0.99 + 0.01 e.
TEST_F(CriticTest, MineDividesItsGradientByTheMovingAverage) {
  Critic subject = critic(Bound::donsker_varadhan);
  subject.differentiate(batch());
  subject.weights().descend(0);
  subject.weights().values().back() += 1;
  subject.differentiate(batch());
  const double e = std::exp(1);
  EXPECT_NEAR(subject.weights().gradient().back(), e / (0.99 + 0.01 * e) - 1, 1e-4);
}

TEST_F(CriticTest, ScoresBeyondTheRangeOfExpChangeNothing) {
  for (const Bound bound : {Bound::donsker_varadhan, Bound::infonce}) {
    Critic plain = critic(bound);
    Critic raised = critic(bound);
    raised.weights().values().back() += 2000;
    const auto score = [&](Critic& subject) {
      return score_critic(subject.network(), subject.weights().values(), {.bound = bound}, batch(),
                          5)
          .value;
    };
    EXPECT_NEAR(raised.differentiate(batch()), plain.differentiate(batch()), 2e-3);
    EXPECT_NEAR(score(raised), score(plain), 2e-3);
  }
}

TEST_F(CriticTest, StepsAllocateNothing) {
  for (const Bound bound : kBounds) {
    Critic subject = critic(bound);
    const std::size_t before = allocations;
    ASSERT_GT(before, 0U);
    for (int step = 0; step < 3; ++step) {
      subject.differentiate(batch());
      subject.weights().descend(0.01);
    }
    EXPECT_EQ(allocations, before);
  }
}

TEST(Encoding, StandardisesAnyScaleAndDropsConstants) {
  const Frame frame = test::numbers({{-1e308, 1e308}, {7, 7}, {1e-300, 3e-300}, {1e9, 1e9 + 2}});
  const Features features = Encoding::learn(frame, true).apply(frame);
  ASSERT_EQ(features.width, 3U);
  EXPECT_LT(relative_gap(features.values, std::vector<float>{-1, -1, -1, 1, 1, 1}), 1e-6);
}

TEST(Encoding, AnUnseenLevelCountsAsTheRarest) {
  const Encoding encoding = Encoding::learn(test::categories({0, 2, 2}), true);
  EXPECT_EQ(encoding.apply(test::categories({2, 0, 1, 5})).lit,
            (std::vector<std::uint32_t>{0, 1, 1, 1}));
}

}  // namespace
}  // namespace leaklab::neural
