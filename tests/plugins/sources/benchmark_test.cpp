#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "support/lab.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

using Numbers = std::vector<double>;
constexpr std::size_t rows = 5000;

struct Published {
  std::size_t secret_columns;
  std::size_t data_columns;
  double nats;
};

// The values of Czyż et al. (2023).
std::map<std::string, Published> published() {
  std::map<std::string, Published> all{
      {"additive-0.1", {1, 1, 1.709438}}, {"additive-0.75", {1, 1, 0.333333}},
      {"swissroll", {2, 1, 0.413339}},    {"dense-2", {2, 2, 0.293893}},
      {"dense-3", {3, 3, 0.413339}},      {"dense-5", {5, 5, 0.592812}},
      {"dense-25", {25, 25, 1.292184}},   {"dense-50", {50, 50, 1.624265}},
      {"pairs-2", {2, 2, 1.021651}},      {"student-1-1", {1, 1, 0.224171}},
      {"student-2-1", {2, 2, 0.431946}},  {"student-2-2", {2, 2, 0.193147}},
      {"student-3-2", {3, 3, 0.290922}},  {"student-3-3", {3, 3, 0.178712}},
      {"student-5-2", {5, 5, 0.448151}},  {"student-5-3", {5, 5, 0.298544}}};
  for (const char* name :
       {"normal-1", "cdf-normal-1", "halfcube-normal-1", "bimodal-1", "wiggly-1"}) {
    all[name] = {1, 1, 0.413339};
  }
  for (const std::string map : {"", "cdf-", "halfcube-", "spiral-", "spiral-cdf-"}) {
    for (const std::size_t d : {3, 5, 25})
      all[map + "pairs-" + std::to_string(d)] = {d, d, 1.021651};
  }
  for (const std::string sizes : {"1-1", "2-1", "3-2", "5-2"}) {
    all["asinh-student-" + sizes] = all.at("student-" + sizes);
  }
  return all;
}

// Tasks that share a base law see the same draws of it.
Sample draw(const std::string& task) {
  Lab lab;
  const Source source = lab.source("benchmark", {{"task", task}});
  Recorder recorder;
  Context context = lab.context().part(recorder, Random(5));
  return source.draw(rows, context);
}

double cdf(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

template <class Relation>
void expect_mapped(const ColumnView& from, const ColumnView& to, Relation gap) {
  for (std::size_t row = 0; row < rows; ++row) ASSERT_NEAR(gap(from[row], to[row]), 0, 1e-9);
}

TEST(BenchmarkSource, HasThePublishedSizesAndInformation) {
  ASSERT_EQ(published().size(), 40);
  Lab lab;
  for (const auto& [task, expected] : published()) {
    const Source source = lab.source("benchmark", {{"task", task}});
    EXPECT_NEAR(source.information(lab.context()), expected.nats, 1e-6) << task;
    const Sample sample = source.draw(3, lab.context());
    EXPECT_EQ(sample.secret.columns(), expected.secret_columns) << task;
    EXPECT_EQ(sample.data.columns(), expected.data_columns) << task;
  }
  EXPECT_THROW(lab.source("benchmark", {{"task", "pairs-4"}}), BadInput);
}

TEST(BenchmarkSource, FamiliesHaveTheirSizesAndTheInformationThatSciPyGives) {
  struct Expected {
    std::string task;
    std::size_t secret_columns;
    std::size_t data_columns;
    double nats;
    double error = 1e-6;
  };
  const std::vector<Expected> all{
      {"embedding/linear-64", 64, 64, 2},
      {"embedding/linear-768", 768, 768, 4},
      {"embedding/padded-linear-200", 200, 200, 1},
      {"embedding/factors-256", 256, 256, -2.5 * std::log(1 - std::pow(0.8 * 16 / 17, 2))},
      {"embedding/rectified-256", 256, 256, -2.5 * std::log(1 - std::pow(0.8 * 16 / 17, 2))},
      {"embedding/network-768", 768, 768, 2},
      {"embedding/padded-network-128", 128, 128, 2},
      {"label/linear-2x100", 1, 100, 0.336831},
      {"label/rare-2x300", 1, 300, 0.139055},
      {"label/centres-10x768", 1, 768, 2.0135, 1e-3},  // these three by Sobol points
      {"label/network-5x256", 1, 256, 1.2910, 1e-3},
      {"short/centres-3x4", 1, 4, 0.5330, 1e-3},
      {"label/xor-2x50", 1, 50, 0.578905},
      {"label/counts-2x200", 1, 200, 0.415990},
      {"label/votes-2x60", 1, 60, 0.560394},
      {"short/independent-10", 10, 10, 0},
      {"short/weak-1", 1, 1, 0.047155},
      {"short/skewed-3", 3, 3, 1.010017},
      {"short/sparse-20", 20, 20, 0.830366},
      {"short/cross-1", 1, 1, 0.408443},
      {"short/table-6", 1, 1, 0.441967},
      {"strong/pairs-8", 8, 8, 20},
      {"strong/embedding-256", 256, 256, 20},
      {"strong/wrapped-64", 64, 64, 21.547026},
      {"strong/mixture-64", 64, 64, 14.311256, 1e-4},
      {"strong/student-64", 64, 64, 23.572443},
      {"strong/spiral-64", 64, 64, 21.547026},
      {"series/independent", 1, 1, 0},
      {"series/common", 1, 1, 0.223144},
      {"series/delayed", 1, 1, 0},
      {"series/driven", 1, 1, 0.217980},
      {"series/skewed-driven", 1, 1, 0.217980},
      {"series/mutual", 1, 1, 0.353137},
      {"series/independent-people", 1, 1, 0},
      {"series/people", 1, 1, 0.365321}};
  Lab lab;
  for (const auto& [task, secret_columns, data_columns, nats, error] : all) {
    const Source source = lab.source("benchmark", {{"task", task}});
    EXPECT_NEAR(source.information(lab.context()), nats, error) << task;
    EXPECT_EQ(source.dependence(lab.context()).serial, task.starts_with("series/")) << task;
    const Sample sample = source.draw(2, lab.context());
    EXPECT_EQ(sample.secret.columns(), secret_columns) << task;
    EXPECT_EQ(sample.data.columns(), data_columns) << task;
  }
  EXPECT_THROW(lab.source("benchmark", {{"task", "label/all"}}), BadInput);
}

TEST(BenchmarkSource, NormalLawsHaveTheirCorrelations) {
  const auto expect = [](const ColumnView& left, const ColumnView& right, double rho) {
    EXPECT_NEAR(correlation(left.values(), right.values()), rho,
                tolerance((1 - rho * rho) / std::sqrt(rows)));
  };
  const Sample normal = draw("normal-1");
  expect(normal.secret[0], normal.data[0], 0.75);
  const Sample dense = draw("dense-3");
  expect(dense.secret[0], dense.secret[2], 0.5);
  expect(dense.secret[1], dense.data[2], 0.5);
  const Sample pairs = draw("pairs-3");
  expect(pairs.secret[1], pairs.data[1], 0.8);
  expect(pairs.secret[2], pairs.data[2], 0);
  expect(pairs.secret[0], pairs.data[1], 0);
}

TEST(BenchmarkSource, StudentSidesShareOneScale) {
  // With one degree of freedom, P(|A| < 1) = 1/2 and P(|A| < 1, |B| < 1) = 1/3: by symmetry, the
  // chance that the divisor is the largest of two, or of three, normals.
  const Sample sample = draw("student-1-1");
  double one = 0;
  double both = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    one += std::abs(sample.secret[0][row]) < 1;
    both += std::abs(sample.secret[0][row]) < 1 && std::abs(sample.data[0][row]) < 1;
  }
  EXPECT_NEAR(one / rows, 0.5, tolerance_of_share(0.5, rows));
  EXPECT_NEAR(both / rows, 1.0 / 3, tolerance_of_share(1.0 / 3, rows));
}

TEST(BenchmarkSource, AdditiveNoiseFillsItsWidth) {
  const Sample sample = draw("additive-0.1");
  Numbers noise;
  for (std::size_t row = 0; row < rows; ++row) {
    noise.push_back(std::abs(sample.data[0][row] - sample.secret[0][row]));
  }
  EXPECT_LE(std::ranges::max(noise), 0.1);
  EXPECT_NEAR(mean(noise), 0.05, tolerance_of_mean(noise));
}

TEST(BenchmarkSource, MapsCanBeUndone) {
  const Sample normal = draw("normal-1");
  expect_mapped(normal.data[0], draw("halfcube-normal-1").data[0],
                [](double x, double y) { return std::cbrt(y * std::abs(y)) - x; });
  expect_mapped(draw("student-2-1").data[1], draw("asinh-student-2-1").data[1],
                [](double x, double y) { return std::sinh(y) / x - 1; });
  const Sample bimodal = draw("bimodal-1");
  expect_mapped(normal.secret[0], bimodal.secret[0],
                [](double x, double y) { return 0.3 * cdf(y) + 0.7 * cdf(y - 5) - cdf(x); });
  expect_mapped(normal.data[0], bimodal.data[0],
                [](double x, double y) { return (cdf(y + 1) + cdf(y - 3)) / 2 - cdf(x); });
  const Sample roll = draw("swissroll");
  for (std::size_t row = 0; row < rows; ++row) {
    const double t = 21 * std::hypot(roll.secret[0][row], roll.secret[1][row]);
    ASSERT_NEAR(t / (3 * std::numbers::pi) - 0.5, cdf(normal.secret[0][row]), 1e-9);
  }
}

TEST(BenchmarkSource, WigglesKeepTheOrder) {
  const Sample normal = draw("normal-1");
  const Sample wiggly = draw("wiggly-1");
  for (const Frame Sample::* side : {&Sample::secret, &Sample::data}) {
    std::map<double, double> images;
    for (std::size_t row = 0; row < rows; ++row) {
      images[(normal.*side)[0][row]] = (wiggly.*side)[0][row];
    }
    EXPECT_TRUE(std::ranges::is_sorted(images, {}, [](const auto& pair) { return pair.second; }));
  }
}

TEST(BenchmarkSource, SpiralsTurnOnePlaneByTheMeanSquare) {
  const Sample plain = draw("cdf-pairs-3");
  const Sample turned = draw("spiral-cdf-pairs-3");
  const auto expect = [](FrameView before, FrameView after, std::size_t first, std::size_t still) {
    for (std::size_t row = 0; row < rows; ++row) {
      const double angle = std::pow(std::hypot(after[0][row], after[1][row], after[2][row]), 2) / 3;
      ASSERT_NEAR(std::cos(angle) * after[first][row] + std::sin(angle) * after[first + 1][row],
                  before[first][row], 1e-9);
      ASSERT_EQ(after[still][row], before[still][row]);
    }
  };
  expect(plain.secret, turned.secret, 0, 2);
  expect(plain.data, turned.data, 1, 0);
}

}  // namespace
}  // namespace leaklab::test
