// The vector loops and the backward pass of `critic`, against plain arithmetic.
#include <gtest/gtest.h>

#include "critic/encoder.hpp"
#include "information/bounds.hpp"
#include "laws.hpp"

namespace leaklab::information {
namespace {

using Floats = std::vector<float>;
using neural::kRowMultiple;

Floats noise(std::size_t count, Random& random, double scale = 1) {
  Floats values(count);
  for (float& value : values) value = static_cast<float>(scale * random.normal());
  return values;
}

TEST(CriticKernels, ProductsMatchPlainLoopsAtEverySize) {
  Random random(1);
  constexpr std::size_t width = 96;
  for (std::size_t rows = 1; rows <= 9; ++rows) {
    for (std::size_t columns = 1; columns <= 5; ++columns) {
      const Floats weights = noise(rows * columns, random);
      const Floats bias = noise(rows, random);
      const Floats in = noise(columns * width, random);
      Floats out(rows * width);
      Floats dots(rows * columns);
      Floats by_row(weights.size());
      for (std::size_t at = 0; at < by_row.size(); ++at) {
        by_row[at] = weights[at % columns * rows + at / columns];
      }
      neural::Dense layer{by_row.data(), bias.data(), columns, rows, width, width};
      kernels().forward(layer, in.data(), {}, out.data());
      layer.biases = nullptr;
      kernels().add_weight_gradient(layer, in.data(), out.data(), dots.data());
      Floats back(out.size());
      kernels().input_gradient({weights.data(), nullptr, rows, columns, width, width}, in.data(),
                               {}, back.data());
      std::vector<double> plain_dots(dots.size());
      for (std::size_t at = 0; at < out.size(); ++at) {
        const std::size_t row = at / width;
        double plain = bias[row];
        for (std::size_t k = 0; k < columns; ++k) {
          plain += weights[k * rows + row] * in[k * width + at % width];
          plain_dots[row * columns + k] += out[at] * in[k * width + at % width];
        }
        ASSERT_NEAR(out[at], plain, 1e-5);
        ASSERT_NEAR(back[at], plain - bias[row], 1e-5);
      }
      for (std::size_t at = 0; at < dots.size(); ++at) ASSERT_NEAR(dots[at], plain_dots[at], 1e-3);
    }
  }
}

TEST(CriticKernels, SoftmaxGradientsMatchTheFormula) {
  Random random(2);
  constexpr std::size_t size = 64;
  const Floats scores = noise(size * size, random, 30);
  Floats gradient(size * size);
  kernels().add_row_softmax_gradient(scores.data(), size, 0.25F, gradient.data());
  kernels().add_column_softmax_gradient(scores.data(), size, 0.75F, gradient.data());
  for (std::size_t at = 0; at < scores.size(); ++at) {
    double row = 0;
    double column = 0;
    for (std::size_t k = 0; k < size; ++k) {
      row += std::exp(double{scores[at / size * size + k]} - scores[at]);
      column += std::exp(double{scores[k * size + at % size]} - scores[at]);
    }
    ASSERT_NEAR(gradient[at] * size, 0.25 / row + 0.75 / column - (at / size == at % size), 1e-5);
  }
}

TEST(CriticKernels, AdamMatchesTheFormula) {
  Random random(3);
  const Floats gradient = noise(kRowMultiple, random);
  Panel state(neural::kAdamUnits, kRowMultiple);
  std::ranges::copy(gradient, state[neural::kGradient]);
  std::fill_n(state[neural::kMean], kRowMultiple, 0.5F);
  std::fill_n(state[neural::kMeanSquare], kRowMultiple, 2.0F);
  const float* weights = std::fill_n(state[neural::kWeights], kRowMultiple, 1.0F) - kRowMultiple;
  const float* average = std::fill_n(state[neural::kAverage], kRowMultiple, 3.0F) - kRowMultiple;
  kernels().adam({0.1F, 0.9F, 0.99F, 4, 1, 0.25F}, state);
  for (std::size_t at = 0; at < kRowMultiple; ++at) {
    const double slope = gradient[at];
    const double moved =
        1 - 0.1 * (0.45 + 0.1 * slope) / std::sqrt(4 * (1.98 + 0.01 * slope * slope));
    EXPECT_NEAR(weights[at], moved, 1e-6);
    EXPECT_NEAR(average[at], 2.25 + moved / 4, 1e-6);
  }
}

TEST(CriticKernels, SiluAndItsSlopeMatchTheFormula) {
  Random random(7);
  const Floats in = noise(kRowMultiple, random, 5);
  Floats out(kRowMultiple), slopes(kRowMultiple);
  const float one = 1;
  kernels().forward({&one, nullptr, 1, 1, kRowMultiple, kRowMultiple}, in.data(),
                    {neural::Activation::silu, slopes.data()}, out.data());
  for (std::size_t at = 0; at < in.size(); ++at) {
    const double gate = 1 / (1 + std::exp(-double{in[at]}));
    EXPECT_NEAR(out[at], in[at] * gate, 1e-5);
    EXPECT_NEAR(slopes[at], gate * (1 + in[at] * (1 - gate)), 1e-5);
  }
}

TEST(CriticKernels, ElementwiseProductsAndSumsMatchPlainLoops) {
  Random random(8);
  const Floats left = noise(kRowMultiple, random), right = noise(kRowMultiple, random);
  Floats out(kRowMultiple);
  kernels().product(left.data(), right.data(), kRowMultiple, out.data());
  kernels().add_product(0.5F, left.data(), left.data(), kRowMultiple, out.data());
  EXPECT_NEAR(kernels().accumulate(right.data(), kRowMultiple, out.data()),
              std::accumulate(right.begin(), right.end(), 0.0), 1e-5);
  for (std::size_t at = 0; at < out.size(); ++at) {
    EXPECT_NEAR(out[at], left[at] * (right[at] + left[at] / 2) + right[at], 1e-5);
  }
}

TEST(CriticKernels, PairRatiosMatchTheFormula) {
  Random random(9);
  Panel points(2, kRowMultiple);
  std::ranges::copy(noise(2 * kRowMultiple, random), points[0]);
  const Floats point{0.5F, -1}, offsets = noise(kRowMultiple, random);
  Floats out(kRowMultiple);
  for (const float spread : {0.0F, 3.0F}) {
    kernels().pair_ratios({point.data(), 1, spread, 2}, points, offsets.data(), out.data());
    for (std::size_t at = 0; at < out.size(); ++at) {
      const double distance = square(points[0][at] - 0.5) + square(points[1][at] + 1);
      const double penalty = spread > 0 ? 2 * std::log1p(distance / spread) : distance / 2;
      EXPECT_NEAR(std::log(out[at]), std::min(1 + offsets[at] - penalty, 0.0), 1e-5);
    }
  }
}

TEST(CriticEncoder, BackwardPassMatchesFiniteDifferences) {
  Random random(4);
  const Shape shape{.linear = 3, .inputs = 5, .outputs = 2, .batch = 32};
  Encoder encoder(shape);
  for (std::size_t k = 0; k < shape.inputs; ++k) {
    std::ranges::copy(noise(shape.batch, random), encoder.input()[k]);
  }
  Floats weights = noise(encoder.weight_count(), random, 0.2);
  const Floats costs = noise((shape.outputs + 1) * shape.batch, random);
  const auto loss = [&] {
    const float* output = encoder.forward(weights.data())[0];
    return std::inner_product(costs.begin(), costs.end(), output, 0.0);
  };
  loss();
  Panel upstream(shape.outputs + 2, shape.batch);
  std::ranges::copy(costs, upstream[0]);
  Floats gradient(weights.size());
  encoder.backward(weights.data(), upstream, gradient.data());

  constexpr float step = 0x1p-7F;
  for (std::size_t at = 0; at < weights.size(); ++at) {
    const float kept = weights[at];
    weights[at] = kept + step;
    const double above = loss();
    weights[at] = kept - step;
    const double slope = (above - loss()) / (2 * step);
    weights[at] = kept;
    ASSERT_NEAR(gradient[at], slope, 1e-3 * (1 + std::abs(slope))) << "weight " << at;
  }
}

// The exact log ratio of independent pairs of normals, with `nats` in all.
Critic exact_critic(std::size_t rows, std::size_t pairs, double nats, Random& random) {
  const double rho = std::sqrt(-std::expm1(-2 * nats / static_cast<double>(pairs)));
  const Embedding blank{Panel(pairs, rows), Floats(rows, static_cast<float>(nats / 2))};
  Critic critic{blank, blank};
  const auto fill = [&](Embedding& side, std::size_t k, const test::Numbers& values) {
    for (std::size_t row = 0; row < rows; ++row) {
      side.points[k][row] = static_cast<float>(values[row] * std::sqrt(rho / (1 - rho * rho)));
      side.offsets[row] += static_cast<float>(values[row] * values[row] * rho / (1 + rho) / 2);
    }
  };
  for (std::size_t k = 0; k < pairs; ++k) {
    const test::Numbers a = test::normals(rows, random);
    fill(critic.a, k, a);
    fill(critic.b, k, test::partner(a, rho, random));
  }
  return critic;
}

TEST(CriticBounds, AreTightForTheExactRatio) {
  Random random(5);
  const std::array critic{exact_critic(2001, 2, 1, random)};
  for (const Terms& terms : {info_nce(critic), donsker_varadhan(critic, 0.999)}) {
    EXPECT_NEAR(mean(terms), 1, test::tolerance_of_mean(terms));
  }
  EXPECT_NEAR(log_normaliser(critic, 12), 0, test::tolerance(std::exp(1) / 2001));
}

TEST(CriticBounds, AllPairsReachPastLogRows) {
  Random random(6);
  const std::array critic{exact_critic(2001, 3, 10, random)};
  EXPECT_LT(mean(info_nce(critic)), std::log(2001));
  const Terms terms = donsker_varadhan(critic, 0.9);
  EXPECT_NEAR(mean(terms), 10, test::tolerance_of_mean(terms));
}

}  // namespace
}  // namespace leaklab::information
