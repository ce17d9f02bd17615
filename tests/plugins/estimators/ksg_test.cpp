#include <gtest/gtest.h>

#include "laws.hpp"
#include "special/special.hpp"

namespace leaklab::test {
namespace {

using special::digamma;

// The distances from one row to all the others, in the maximum norm on raw columns.
Numbers distances_from(std::size_t row, FrameView frame, std::size_t rows) {
  Numbers distances(rows);
  for (const ColumnView column : frame) {
    for (std::size_t other = 0; other < rows; ++other) {
      const double gap = std::abs(column[other] - column[row]);
      distances[other] = std::max(distances[other], column.categorical() && gap > 0 ? 1e300 : gap);
    }
  }
  distances.erase(distances.begin() + static_cast<std::ptrdiff_t>(row));
  return distances;
}

Numbers larger(Numbers left, const Numbers& right) {
  for (std::size_t i = 0; i < left.size(); ++i) left[i] = std::max(left[i], right[i]);
  return left;
}

double below(const Numbers& distances, double radius) {
  return static_cast<double>(
      std::ranges::count_if(distances, [&](double distance) { return distance < radius; }));
}

double at(const Numbers& distances, double radius) {
  return static_cast<double>(std::ranges::count(distances, radius));
}

// The distances from one row in each space of the formula.
struct Around {
  Around(std::size_t row, FrameView first, FrameView second, FrameView known, std::size_t k)
      : given(distances_from(row, known, first.rows())),
        a(larger(distances_from(row, first, first.rows()), given)),
        b(larger(distances_from(row, second, first.rows()), given)),
        joint(larger(a, b)) {
    Numbers ascending = joint;
    std::ranges::sort(ascending);
    radius = ascending[k - 1];
  }

  Numbers given, a, b, joint;
  double radius;
};

double log_gap(double mean, double variance) {
  return variance > 0 ? digamma(mean * mean / variance) - std::log(mean * mean / variance) : 0;
}

double first_algorithm(const Around& around, double k) {
  const double r = around.radius;
  const auto signed_sum = [&](auto term) {
    return term(around.given) - term(around.a) - term(around.b);
  };
  if (r == 0) {
    return digamma(at(around.joint, 0) + 1) +
           signed_sum([&](const Numbers& space) { return digamma(at(space, 0) + 1); });
  }
  const double rank = k - below(around.joint, r);
  const double shell = at(around.joint, r);
  const double share = rank / (shell + 1);
  const double spread = share * (1 - share) / (shell + 2);
  const double on_a = at(around.a, r);
  const double on_b = at(around.b, r);
  if (on_a * on_b > 1 && at(around.given, r) == 0) {
    const double inner = below(around.a, r) * below(around.b, r) / below(around.given, r);
    const double outer =
        (below(around.a, r) + on_a) * (below(around.b, r) + on_b) / below(around.given, r);
    const double mean = inner + (outer - inner) * share;
    return digamma(k) - std::log(mean) - log_gap(mean, std::pow(outer - inner, 2) * spread);
  }
  return digamma(k) + signed_sum([&](const Numbers& space) {
           if (at(space, r) <= 1) return digamma(below(space, r) + 1);
           const double others = std::max(at(space, r) - shell, 0.0);
           const double mean = below(space, r) + std::min(rank, at(space, r)) + others * share;
           return digamma(mean) + log_gap(mean - 0.5, others * (shell + 1 + others) * spread);
         });
}

double second_algorithm(const Around& around, double k) {
  const auto within_rectangle = [&](const Numbers& margin) {
    double extent = 0;
    for (std::size_t i = 0; i < margin.size(); ++i) {
      if (around.joint[i] <= around.radius) extent = std::max(extent, margin[i]);
    }
    return below(margin, extent) + at(margin, extent);
  };
  return digamma(k) - 1 / k + digamma(static_cast<double>(around.joint.size() + 1)) -
         digamma(within_rectangle(around.a)) - digamma(within_rectangle(around.b));
}

double brute_force(FrameView a, FrameView b, FrameView given, std::size_t k, int algorithm = 1) {
  double sum = 0;
  for (std::size_t row = 0; row < a.rows(); ++row) {
    const Around around(row, a, b, given, k);
    sum += (algorithm == 1 ? first_algorithm : second_algorithm)(around, static_cast<double>(k));
  }
  return sum / static_cast<double>(a.rows());
}

double raw_ksg(FrameView a, FrameView b, FrameView given, std::size_t k, int algorithm = 1) {
  Lab lab;
  const Settings settings{
      {"k", k}, {"algorithm", algorithm}, {"preprocess", "none"}, {"interval", false}};
  return lab.estimator("ksg", settings).estimate_given(a, b, given, lab.context()).value;
}

TEST(Ksg, MatchesBruteForceWithoutTies) {
  Random random(1);
  for (const std::size_t dimensions : {1, 2, 12}) {
    std::vector<Numbers> a;
    std::vector<Numbers> b(dimensions);
    for (std::size_t i = 0; i < dimensions; ++i) {
      b[i] = partner(a.emplace_back(normals(300, random)), 0.8, random);
    }
    for (const int algorithm : {1, 2}) {
      for (const std::size_t k : {1, 3, 20}) {
        EXPECT_NEAR(raw_ksg(numbers(a), numbers(b), {}, k, algorithm),
                    brute_force(numbers(a), numbers(b), {}, k, algorithm), 1e-10);
      }
    }
  }
}

TEST(Ksg, MatchesBruteForceOnTies) {
  Random random(2);
  const Numbers hidden = normals(250, random);
  const auto noisy = [&] { return partner(hidden, 0.8, random); };
  const auto kinds = [&] {
    std::vector<Frame> frames;
    frames.push_back(numbers({noisy()}));
    frames.push_back(numbers({rounded(noisy(), 4)}));
    frames.push_back(numbers({mapped(noisy(), [](double x) { return std::max(x, 0.0); })}));
    frames.push_back(numbers({rounded(noisy(), 1), noisy()}));
    frames.push_back(categories(mapped(noisy(), [](double x) { return std::floor(std::exp(x)); })));
    return frames;
  };
  const Frame given = numbers({rounded(noisy(), 1)});
  for (const Frame& a : kinds()) {
    for (const Frame& b : kinds()) {
      EXPECT_NEAR(raw_ksg(a, b, {}, 3), brute_force(a, b, {}, 3), 1e-10);
      EXPECT_NEAR(raw_ksg(a, b, given, 4), brute_force(a, b, given, 4), 1e-10);
    }
  }
}

// Jitter far below the lattice's step keeps the information and leaves no tie.
TEST(Ksg, OnTiesEqualsTheMeanOverRandomJitter) {
  Lab lab;
  const Numbers hidden = normals(2000, lab.random());
  const Numbers a = rounded(hidden, 9);
  const Numbers b = rounded(partner(hidden, 0.6, lab.random()), 6);
  const auto jitter = [&](double x) { return x + 1e-4 * lab.random().uniform(); };
  const Numbers jittered = drawn(30, [&] {
    return lab
        .estimate("ksg", numbers({mapped(a, jitter)}), numbers({mapped(b, jitter)}),
                  without_interval)
        .value;
  });
  EXPECT_NEAR(lab.estimate("ksg", numbers({a}), numbers({b})).value, mean(jittered),
              tolerance_of_mean(jittered));
}

TEST(Ksg, IsUnbiasedOnIndependentLatticesAndSparseTables) {
  Lab lab;
  Random& random = lab.random();
  for (const std::uint64_t levels : {10, 30, 45, 100, 1000}) {
    for (const int algorithm : {1, 2}) {
      const Numbers on_lattice = drawn(20, [&] {
        return lab
            .estimate("ksg", numbers({codes(2000, levels, random)}),
                      numbers({codes(2000, levels, random)}),
                      {{"algorithm", algorithm}, {"interval", false}})
            .value;
      });
      EXPECT_NEAR(mean(on_lattice), 0, tolerance_of_mean(on_lattice)) << levels;
    }
    const Numbers on_table = drawn(20, [&] {
      return lab
          .estimate("ksg", categories(codes(2000, levels, random)),
                    categories(codes(2000, levels, random)), without_interval)
          .value;
    });
    EXPECT_NEAR(mean(on_table), 0, tolerance_of_mean(on_table)) << levels;
  }
}

TEST(Ksg, FindsTheInformationOfAGaussianPair) {
  Lab lab;
  for (const int algorithm : {1, 2}) {
    const Numbers values = drawn(5, [&] {
      const Numbers a = normals(10000, lab.random());
      return lab
          .estimate("ksg", numbers({a}), numbers({partner(a, 0.8, lab.random())}),
                    {{"algorithm", algorithm}, {"interval", false}})
          .value;
    });
    EXPECT_NEAR(mean(values), 0.510826, 0.02);
  }
}

// A is one of m values and B is uniform on (A, A + 2): an example of Gao et al. (2017).
TEST(Ksg, FindsTheInformationOfAMixedPair) {
  Lab lab;
  for (const bool as_category : {true, false}) {
    const Numbers values = drawn(20, [&] {
      const Numbers a = codes(3000, 5, lab.random());
      const Frame b =
          numbers({mapped(a, [&](double x) { return x + lab.random().uniform(0, 2); })});
      return lab.estimate("ksg", as_category ? categories(a) : numbers({a}), b).value;
    });
    EXPECT_NEAR(mean(values), std::log(5) - 0.8 * std::log(2), tolerance_of_mean(values));
  }
}

// A and B correlate positively in one stratum and negatively in the other.
TEST(Ksg, ConditionsOnACategory) {
  Lab lab;
  const Numbers values = drawn(20, [&] {
    const Numbers stratum = codes(3000, 2, lab.random());
    const Numbers a = normals(3000, lab.random());
    Numbers b = partner(a, 0.7, lab.random());
    for (std::size_t row = 0; row < b.size(); ++row) b[row] *= 2 * stratum[row] - 1;
    return lab.estimator("ksg", without_interval)
        .estimate_given(numbers({a}), numbers({b}), categories(stratum), lab.context())
        .value;
  });
  EXPECT_NEAR(mean(values), gaussian_information(0.7), tolerance_of_mean(values));
}

TEST(Ksg, FindsNothingBeyondACommonCause) {
  Lab lab;
  const Numbers values = drawn(20, [&] {
    const Numbers cause = normals(2000, lab.random());
    return lab.estimator("ksg", without_interval)
        .estimate_given(numbers({partner(cause, 0.8, lab.random())}),
                        numbers({partner(cause, 0.8, lab.random())}), numbers({cause}),
                        lab.context())
        .value;
  });
  EXPECT_NEAR(mean(values), 0, tolerance_of_mean(values));
}

TEST(Ksg, DoesNotDependOnThreads) {
  Random random(3);
  const Numbers a = normals(40000, random);
  const Frame b = numbers({partner(a, 0.5, random), rounded(normals(40000, random), 3)});
  for (const std::size_t columns : {1, 2}) {
    const Estimate alone =
        Lab(1, 1).estimate("ksg", numbers({a}), b.view().slice_columns(0, columns));
    const Estimate shared =
        Lab(1, 3).estimate("ksg", numbers({a}), b.view().slice_columns(0, columns));
    EXPECT_EQ(alone.value, shared.value);
    EXPECT_EQ(alone.high, shared.high);
  }
}

TEST(Ksg, RanksUndoAMonotoneMapThatItWarnsOf) {
  Lab lab;
  const Numbers a = normals(2000, lab.random());
  const Frame b = numbers({partner(a, 0.8, lab.random())});
  const Frame stretched = numbers({mapped(a, [](double x) { return std::exp(9 * x); })});
  EXPECT_EQ(lab.estimate("ksg", stretched, b, {{"preprocess", "rank"}}).value,
            lab.estimate("ksg", numbers({a}), b, {{"preprocess", "rank"}}).value);
  EXPECT_TRUE(lab.recorder().warnings.empty());
  lab.estimate("ksg", stretched, b);
  EXPECT_TRUE(lab.warned("outliers"));
}

TEST(Ksg, SaysWhereItCannotBeTrusted) {
  Lab lab;
  Random& random = lab.random();
  EXPECT_EQ(
      error_of<Skipped>([&] { lab.estimate("ksg", numbers({{1, 2, 3}}), numbers({{2, 1, 3}})); }),
      "ksg needs more rows than k = 3; there are 3");
  const Numbers a = normals(500, random);
  lab.estimate("ksg", numbers({a}), numbers({partner(a, 0.999999, random)}));
  EXPECT_TRUE(lab.warned("ceiling"));
  EXPECT_TRUE(lab.warned("still rises"));
  lab.estimate("ksg", numbers({a}), categories(codes(500, 400, random)));
  EXPECT_TRUE(lab.warned("too rare"));
  EXPECT_FALSE(lab.warned("too few rows"));
  lab.estimate("ksg", numbers({a}), numbers(std::vector(6, normals(500, random))));
  EXPECT_TRUE(lab.warned("too few rows (500) for 7"));
}

}  // namespace
}  // namespace leaklab::test
