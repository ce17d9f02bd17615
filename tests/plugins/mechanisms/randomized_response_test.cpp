#include <gtest/gtest.h>

#include "support/lab.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

TEST(RandomizedResponse, DrawsAndDensityFollowTheLaw) {
  Lab lab;
  const Frame data = categories(std::vector(20000, 2.0));
  const Mechanism mechanism = lab.mechanism("randomized_response", {{"epsilon", std::log(4)}});
  mechanism.prepare(data, lab.context());
  const auto release = values_of(mechanism.apply(data, lab.context())[0]);
  std::vector<double> logs(3);
  mechanism.log_density(data.view().head(1), categories({0, 1, 2}), logs, lab.context());
  for (const int code : {0, 1, 2}) {
    const double expected = code == 2 ? 4.0 / 6 : 1.0 / 6;
    EXPECT_NEAR(std::ranges::count(release, code) / 20000.0, expected,
                tolerance_of_share(expected, 20000));
    EXPECT_NEAR(std::exp(logs[code]), expected, 1e-9);
  }
}

TEST(RandomizedResponse, NeedsACategoricalColumn) {
  Lab lab;
  EXPECT_THROW(lab.mechanism("randomized_response").prepare(numbers({{1}}), lab.context()),
               BadInput);
}

}  // namespace
}  // namespace leaklab::test
