#include <gtest/gtest.h>

#include "laws.hpp"

namespace leaklab::test {
namespace {

struct Pair {
  Frame a;
  Frame b;
};

// Only the first column of each side correlates with the other side.
Pair sparse_pair(std::size_t rows, std::size_t columns, double rho, Random& random) {
  std::vector<Numbers> a;
  std::vector<Numbers> b(columns);
  for (std::size_t i = 0; i < columns; ++i) {
    b[i] = partner(a.emplace_back(normals(rows, random)), i == 0 ? rho : 0, random);
  }
  return {numbers(a), numbers(b)};
}

TEST(Gaussian, RemovesTheExactBiasFromTheFormula) {
  // The correlation is 0.8, and the bias at five rows is (ψ(2) − ψ(3/2)) / 2 = log 2 − ½.
  const Estimate found =
      Lab().estimate("gaussian", numbers({{1, 2, 3, 4, 5}}), numbers({{2, 1, 4, 3, 5}}));
  EXPECT_NEAR(found.value, gaussian_information(0.8) - std::log(2) + 0.5, 1e-12);
}

TEST(Gaussian, IsUnbiasedOnFewRows) {
  Lab lab;
  const Numbers values = drawn(2000, [&] {
    const Pair pair = sparse_pair(20, 4, 0.8, lab.random());
    return lab.estimate("gaussian", pair.a, pair.b).value;
  });
  EXPECT_NEAR(mean(values), 0.510826, tolerance_of_mean(values));
  EXPECT_TRUE(lab.warned("too few rows (20) for 8 columns"));
}

TEST(Gaussian, IsUnbiasedGivenACommonCause) {
  Lab lab;
  const Numbers values = drawn(4000, [&] {
    const Pair rest = sparse_pair(12, 1, 0.5, lab.random());
    const Pair causes = sparse_pair(12, 3, 0, lab.random());
    Numbers a = values_of(rest.a[0]);
    Numbers b = values_of(rest.b[0]);
    for (std::size_t row = 0; row < 12; ++row) {
      a[row] += 3 * causes.a[0][row];
      b[row] += causes.a[0][row] - causes.a[1][row];
    }
    return lab.estimator("gaussian")
        .estimate_given(numbers({a}), numbers({b}), causes.a, lab.context())
        .value;
  });
  EXPECT_NEAR(mean(values), gaussian_information(0.5), tolerance_of_mean(values));
}

TEST(Gaussian, IgnoresARedundantColumn) {
  Lab lab;
  const Pair pair = sparse_pair(200, 1, 0.8, lab.random());
  const Numbers a = values_of(pair.a[0]);
  const Frame twice = numbers({a, mapped(a, [](double x) { return 1 - 3 * x; })});
  EXPECT_NEAR(lab.estimate("gaussian", twice, pair.b).value,
              lab.estimate("gaussian", pair.a, pair.b).value, 1e-12);
  EXPECT_EQ(lab.estimator("gaussian").estimate_given(pair.a, pair.b, twice, lab.context()).value,
            0);
}

TEST(Gaussian, TakesACategoryAsIndicatorsAndWarns) {
  Lab lab;
  const Numbers label = codes(300, 3, lab.random());
  const Frame b = numbers({partner(label, 0.5, lab.random())});
  const auto is = [&](double code) { return mapped(label, [=](double x) { return x == code; }); };
  const double expected = lab.estimate("gaussian", numbers({is(0), is(2)}), b).value;
  EXPECT_TRUE(lab.recorder().warnings.empty());
  EXPECT_NEAR(lab.estimate("gaussian", categories(label), b).value, expected, 1e-12);
  EXPECT_TRUE(lab.warned("does not fit"));
}

TEST(Gaussian, RefusesWhatHasNoFiniteAnswer) {
  Lab lab;
  const Pair pair = sparse_pair(100, 2, 0, lab.random());
  Numbers sum = values_of(pair.a[0]);
  for (std::size_t row = 0; row < sum.size(); ++row) sum[row] += pair.a[1][row];
  const auto refusal = [&](FrameView a, FrameView b) {
    return error_of<Skipped>([&] { lab.estimate("gaussian", a, b); });
  };
  EXPECT_TRUE(refusal(pair.a, numbers({sum})).ends_with("is infinite"));
  EXPECT_TRUE(refusal(pair.a.view().head(5), pair.b.view().head(5)).ends_with("is singular"));
}

TEST(Cca, EqualsGaussianWithEveryPair) {
  Lab lab;
  const Pair pair = sparse_pair(300, 4, 0.8, lab.random());
  EXPECT_EQ(lab.estimate("cca", pair.a, pair.b, {{"components", 99}}).value,
            lab.estimate("gaussian", pair.a, pair.b).value);
}

TEST(Cca, FindsOnePairAmongManyColumns) {
  Lab lab;
  const Numbers values = drawn(100, [&] {
    const Pair pair = sparse_pair(500, 20, 0.8, lab.random());
    return lab.estimate("cca", pair.a, pair.b).value;
  });
  EXPECT_NEAR(mean(values), 0.510826, tolerance_of_mean(values));
  EXPECT_EQ(lab.recorder().notes.front(), "kept 1 of 20 canonical pairs");
}

}  // namespace
}  // namespace leaklab::test
