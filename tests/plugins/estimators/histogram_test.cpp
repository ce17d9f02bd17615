#include <gtest/gtest.h>

#include "laws.hpp"

namespace leaklab::test {
namespace {

TEST(Histogram, CorrectsThePlugInByMillerAndMadow) {
  // The table is [[3, 1], [1, 3]]: four cells, less two and two, plus one.
  const Estimate found = Lab().estimate("histogram", categories({0, 0, 0, 0, 1, 1, 1, 1}),
                                        categories({0, 0, 0, 1, 0, 1, 1, 1}));
  EXPECT_NEAR(found.value, 0.75 * std::log(1.5) + 0.25 * std::log(0.5) - 1.0 / 16, 1e-14);
}

TEST(Histogram, CutsByMassOrByWidth) {
  Lab lab;
  const Frame a = numbers({{0, 1, 2, 3, 4, 5, 6, 100}});
  const Frame b = categories({0, 0, 0, 0, 1, 1, 1, 1});
  const auto by = [&](const char* binning, const char* preprocess) {
    const Settings settings{{"bins", 2}, {"binning", binning}, {"preprocess", preprocess}};
    return lab.estimate("histogram", a, b, settings).value;
  };
  EXPECT_EQ(by("mass", "standard"), lab.estimate("histogram", b, b).value);
  EXPECT_EQ(by("width", "rank"), lab.estimate("histogram", b, b).value);
  EXPECT_EQ(by("width", "standard"),
            lab.estimate("histogram", categories({0, 0, 0, 0, 0, 0, 0, 1}), b).value);
}

TEST(Histogram, KeepsFewDistinctValuesApart) {
  Lab lab;
  const Numbers a = mapped(normals(5000, lab.random()), [](double x) { return std::floor(x * x); });
  const Frame b = categories(mapped(a, [&](double x) { return x > 9 * lab.random().uniform(); }));
  EXPECT_NEAR(lab.estimate("histogram", numbers({a}), b).value,
              lab.estimate("histogram", categories(a), b).value, 1e-14);
}

TEST(Histogram, FindsTheInformationOfAGaussianPair) {
  Lab lab;
  for (const char* binning : {"mass", "width"}) {
    const Numbers values = drawn(5, [&] {
      const Numbers a = normals(10000, lab.random());
      const Frame b = numbers({partner(a, 0.8, lab.random())});
      return lab.estimate("histogram", numbers({a}), b, {{"binning", binning}}).value;
    });
    EXPECT_NEAR(mean(values), 0.510826, 0.05);
  }
  EXPECT_TRUE(lab.recorder().warnings.empty());
}

TEST(Histogram, FindsExclusiveOrOnlyGivenTheKey) {
  Lab lab;
  const Frame a = categories({0, 0, 1, 1});
  const Frame key = categories({0, 1, 0, 1});
  const Frame b = categories({0, 1, 1, 0});
  EXPECT_NEAR(lab.estimate("histogram", a, b).value, -1.0 / 8, 1e-14);
  EXPECT_NEAR(lab.estimator("histogram").estimate_given(a, b, key, lab.context()).value,
              std::log(2) + 2.0 / 8, 1e-14);
}

// A dense table would need 1000³⁰ cells.
TEST(Histogram, StoresOnlyOccupiedCellsAndWarnsWhenTheyAreSparse) {
  Lab lab;
  std::vector<Numbers> wide(30);
  for (Numbers& values : wide) values = normals(2000, lab.random());
  const Frame label = categories(codes(2000, 2, lab.random()));
  EXPECT_NEAR(lab.estimate("histogram", numbers(wide), label, {{"bins", 1000}}).value,
              lab.estimate("histogram", label, label).value, 1e-12);
  EXPECT_TRUE(lab.warned("too few rows (2000) for 2000 occupied cells"));
}

TEST(Histogram, WarnsWhenItsBinsCapTheEstimate) {
  Lab lab;
  const Numbers a = normals(2000, lab.random());
  lab.estimate("histogram", numbers({a}), numbers({partner(a, 0.9999, lab.random())}));
  EXPECT_TRUE(lab.warned("ceiling"));
  EXPECT_FALSE(lab.warned("coarse"));
  lab.estimate("histogram", numbers({a, normals(2000, lab.random())}),
               numbers({normals(2000, lab.random()), normals(2000, lab.random())}));
  EXPECT_TRUE(lab.warned("more than 3 bins a column"));
}

}  // namespace
}  // namespace leaklab::test
