// `auto` where both sides follow what is given, or the person that a row is of.
#include <gtest/gtest.h>

#include <numeric>

#include "laws.hpp"

namespace leaklab::test {
namespace {

class Given : public testing::Test {
 protected:
  Estimate estimate(const Numbers& a, const Numbers& b, const Frame& given,
                    const char* name = "auto") {
    return lab.estimator(name).estimate_given(numbers({a}), numbers({b}, "y"), given,
                                              lab.context());
  }

  void set_groups(std::size_t groups, std::size_t size) {
    Blocks blocks{.count = groups};
    for (std::size_t row = 0; row < groups * size; ++row) blocks.of_row.push_back(row / size);
    blocks.places.assign(blocks.of_row.begin(), blocks.of_row.end());
    lab.context().set_blocks(blocks);
  }

  Numbers trait(std::size_t people, std::size_t visits) {
    const Numbers own = normals(people, random);
    std::size_t row = 0;
    return drawn(people * visits, [&] { return own[row++ / visits]; });
  }

  Lab lab;
  Random& random = lab.random();
};

TEST_F(Given, ColumnsThatBothSidesFollowInABentWayAreTakenOut) {
  constexpr std::size_t rows = 800;
  for (const double rho : {0.0, 0.6}) {
    const ColumnSet given = normal_pairs(rows, 3, 0, 0, random).first;
    Numbers shared(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      shared[row] = std::sin(2 * given[0][row]) + given[1][row] * given[2][row];
    }
    const Numbers own = normals(rows, random);
    const Estimate found = estimate(plus(shared, own, 0.3),
                                    plus(shared, partner(own, rho, random), 0.3), numbers(given));
    // The sampling error, and the accuracy that the manual states.
    EXPECT_NEAR(found.value, gaussian_information(rho), 0.03 + 2 * rho / std::sqrt(rows));
    EXPECT_LE(found.low, gaussian_information(rho));
    EXPECT_GE(found.high, gaussian_information(rho));
  }
}

TEST_F(Given, ItsOwnPastARandomWalkLearnsNothingFromTime) {
  constexpr std::size_t rows = 1000;
  Numbers before = normals(rows, random);
  std::partial_sum(before.begin(), before.end(), before.begin());
  Numbers after(before.begin() + 1, before.end());
  after.push_back(before.back() + random.normal());
  Numbers time(rows);
  std::iota(time.begin(), time.end(), 0.0);
  set_groups(20, rows / 20);
  EXPECT_NEAR(estimate(time, after, numbers({before})).value, 0, 0.03);
}

TEST_F(Given, ACopyOfOneSideNothingIsLeft) {
  const auto [a, b] = normal_pairs(300, 1, 1, 0.8, random);
  EXPECT_EQ(estimate(a[0], b[0], numbers(a)).value, 0);
}

TEST_F(Given, AnIdentifierNothingCanBeEstimated) {
  const auto [a, b] = normal_pairs(300, 1, 1, 0.8, random);
  Numbers identifier(300);
  std::iota(identifier.begin(), identifier.end(), 0.0);
  for (const char* name : {"auto", "classifier"}) {
    const Estimate found = estimate(a[0], b[0], categories(identifier), name);
    EXPECT_EQ(found.low, 0);
    EXPECT_TRUE(std::isinf(found.high));
  }
  EXPECT_TRUE(lab.warned("nothing can be estimated"));
}

using People = Given;

TEST_F(People, ShowNoDependenceBetweenNumbersThatEachKeeps) {
  set_groups(50, 20);
  int rejected = 0;
  for (int round = 0; round < 20; ++round) {
    const Frame a = numbers({trait(50, 20)});
    rejected += lab.estimate("regression", a, numbers({trait(50, 20)})).low > 0 ? 1 : 0;
  }
  EXPECT_LE(rejected, 2);  // at a level of 2.5%, more come once in 77 times
}

TEST_F(People, StillShowWhatTheirRowsShare) {
  set_groups(100, 10);
  const Numbers a = plus(trait(100, 10), normals(1000, random));
  const Numbers b = plus(a, normals(1000, random), 0.5);
  const Estimate found = lab.estimate("regression", numbers({a}), numbers({b}));
  EXPECT_NEAR(found.value, std::log(9.0) / 2, tolerance((found.value - found.low) / 1.96));
}

TEST_F(People, ThatAreNoMoreThanTheColumnsLeaveTheValueOpen) {
  set_groups(40, 25);
  ColumnSet a;
  ColumnSet b;
  while (a.size() < 20) {
    a.push_back(trait(40, 25));
    b.push_back(trait(40, 25));
  }
  const Estimate found = lab.estimate("auto", numbers(a), numbers(b));
  EXPECT_NEAR(found.value, 0, 0.25);
  EXPECT_LE(found.low, 0);
  EXPECT_TRUE(std::isinf(found.high));
}

}  // namespace
}  // namespace leaklab::test
