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

TEST(RandomizedResponse, GivenCategoriesHideThoseOfTheData) {
  Lab lab;
  const Frame data = categories({0, 1, 2});
  const std::vector<std::string> listed{"2", "0"};
  const Mechanism mechanism =
      lab.mechanism("randomized_response",
                    {{"epsilon", std::log(3)}, {"categories", Value::table({{"c", listed}})}});
  mechanism.prepare(data, lab.context());
  EXPECT_EQ(mechanism.apply(data, lab.context())[0].levels(), listed);
  std::vector<double> logs(3);
  mechanism.log_density(data, categories({0}), logs, lab.context());
  for (const int row : {0, 1, 2}) EXPECT_NEAR(std::exp(logs[row]), 0.25 * (row + 1), 1e-12);
  EXPECT_FALSE(mechanism.claim(lab.context()).from_data);
}

TEST(RandomizedResponse, TheClaimCoversTheWholeRow) {
  Lab lab;
  const Frame first = categories({0, 1}, "a");
  const Frame second = categories({0, 1}, "b");
  const Frame data = side_by_side(first, second);
  const Mechanism mechanism = lab.mechanism("randomized_response");
  mechanism.prepare(data, lab.context());
  std::vector<double> logs(2);
  mechanism.log_density(data, data.view().head(1), logs, lab.context());
  EXPECT_NEAR(logs[0] - logs[1], mechanism.claim(lab.context()).epsilon, 1e-12);
  EXPECT_TRUE(mechanism.claim(lab.context()).from_data);
  mechanism.prepare(side_by_side(first, numbers({{1, 2}})), lab.context());
  EXPECT_THROW(mechanism.claim(lab.context()), Skipped);
}

TEST(RandomizedResponse, NeedsACategoricalColumn) {
  Lab lab;
  EXPECT_THROW(lab.mechanism("randomized_response").prepare(numbers({{1}}), lab.context()),
               BadInput);
}

}  // namespace
}  // namespace leaklab::test
