// The expected values were computed apart from this code, by quadrature and summation.
#include "truth/truth.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "stages/chain.hpp"
#include "support/lab.hpp"

namespace leaklab::test {
namespace {

using Matrix = std::vector<std::vector<double>>;

host::Truth truth(Lab& lab, const Source& source, const Mechanism& mechanism) {
  const Sample sample = source.draw(50, lab.context());
  mechanism.prepare(sample.data, lab.context());
  const Frame release = mechanism.apply(sample.data, lab.context());
  return host::truth_of({sample.secret, sample.data, release, {}, source, mechanism},
                        lab.context());
}

TEST(Truth, OfANormalSourceUnderEachNoise) {
  struct Case {
    const char* mechanism;
    const char* key;
    double size, leakage, utility;
  };
  Lab lab;
  for (const Case& known : {Case{"gaussian", "sigma", 0.5, 0.358720, 0.804719},
                            Case{"gaussian", "sigma", 1, 0.192831, 0.346574},
                            Case{"laplace", "scale", 0.5, 0.286930, 0.620010},
                            Case{"laplace", "scale", 1, 0.140072, 0.258848},
                            Case{"uniform", "half_width", 0.5, 0.446777, 1.458959},
                            Case{"uniform", "half_width", 1, 0.329050, 0.869502}}) {
    for (const int dim : {1, 3}) {
      const auto found = truth(lab, lab.source("gaussian", {{"rho", 0.8}, {"dim", dim}}),
                               lab.mechanism(known.mechanism, {{known.key, known.size}}));
      EXPECT_NEAR(found.leakage / dim, known.leakage, 1e-6) << known.mechanism;
      EXPECT_NEAR(found.utility / dim, known.utility, 1e-6) << known.mechanism;
    }
  }
}

TEST(Truth, HasTheRightLimitsAtExtremeNoise) {
  Lab lab;
  const Source source = lab.source("gaussian", {{"rho", 0.8}});
  for (const auto& [name, key] : {std::pair{"laplace", "scale"}, {"uniform", "half_width"}}) {
    EXPECT_NEAR(truth(lab, source, lab.mechanism(name, {{key, 1e-4}})).leakage, 0.510826, 1e-6);
    EXPECT_NEAR(truth(lab, source, lab.mechanism(name, {{key, 1e7}})).leakage, 0, 1e-6);
  }
}

TEST(Truth, IsUnknownWhereThereIsNoFormula) {
  Lab lab;
  const Source mixed =
      lab.source("gaussian", {{"covariance", Matrix{{1, .5, .5}, {.5, 1, 0}, {.5, 0, 1}}}});
  EXPECT_TRUE(std::isnan(truth(lab, mixed, lab.mechanism("laplace")).leakage));
  EXPECT_NEAR(truth(lab, mixed, lab.mechanism("gaussian", {{"sigma", 1}})).leakage,
              -0.5 * std::log(0.75), 1e-12);
  const auto unchanged = truth(lab, mixed, host::chain({}));
  EXPECT_NEAR(unchanged.leakage, 0.5 * std::log(2), 1e-12);
  EXPECT_TRUE(std::isnan(unchanged.utility));
}

TEST(Truth, OfDiscreteChains) {
  Lab lab;
  EXPECT_NEAR(truth(lab, lab.source("sign"), lab.mechanism("gaussian", {{"sigma", std::sqrt(0.2)}}))
                  .leakage,
              0.658734, 1e-6);
  const Source flipped = lab.source("discrete", {{"joint", Matrix{{0.45, 0.05}, {0.05, 0.45}}}});
  EXPECT_NEAR(truth(lab, flipped, host::chain({})).leakage, 0.368064, 1e-6);
  const auto responded =
      truth(lab, flipped, lab.mechanism("randomized_response", {{"epsilon", 1}}));
  EXPECT_NEAR(responded.leakage, 0.069985, 1e-6);
  EXPECT_NEAR(responded.utility, 0.110944, 1e-6);
}

}  // namespace
}  // namespace leaklab::test
