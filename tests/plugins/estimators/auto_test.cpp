#include <gtest/gtest.h>

#include <numbers>

#include "laws.hpp"
#include "loader/plugin_host.hpp"
#include "support/workspace.hpp"

namespace leaklab::test {
namespace {

double cube(double x) { return x * x * x; }

// One-to-one, but not monotone.
double cut(double x) { return std::fmod(std::erfc(x / std::numbers::sqrt2) / 2 + 0.4, 1); }

class Auto : public testing::Test {
 protected:
  void draw_pairs(std::size_t rows, std::size_t columns, std::size_t linked, double nats) {
    std::tie(a_, b_) = normal_pairs(rows, columns, linked, nats, random());
  }

  template <class Map>
  void map_all(Map map) {
    for (ColumnSet* side : {&a_, &b_}) {
      for (Numbers& column : *side) column = mapped(column, map);
    }
  }

  Estimate estimate() { return lab_.estimate("auto", numbers(a_), numbers(b_, "y")); }

  // The part of the latest note that names the chosen method.
  std::string used() {
    const std::string& note = lab_.recorder().notes.back();
    return note.substr(0, note.find(';'));
  }

  Random& random() { return lab_.random(); }

  Lab lab_;
  ColumnSet a_;
  ColumnSet b_;
};

TEST_F(Auto, SolvesBenchmarkTasksThatNeedDifferentMethods) {
  for (const auto& [task, method] : {std::pair{"halfcube-normal-1", "Gaussian copula"},
                                     {"additive-0.1", "regression"},
                                     {"student-3-2", "Student copula"},
                                     {"spiral-pairs-5", "network"}}) {
    SCOPED_TRACE(task);
    const Source source = lab_.source("benchmark", {{"task", task}});
    const Sample sample = source.draw(10'000, lab_.context());
    expect_solved(lab_.estimate("auto", sample.secret, sample.data),
                  source.information(lab_.context()));
    EXPECT_TRUE(contains(used(), method)) << used();
  }
  EXPECT_TRUE(lab_.recorder().warnings.empty());
}

TEST_F(Auto, ReadsTenNats) {
  for (const std::size_t columns : {1, 4}) {
    draw_pairs(4000, columns, columns, 10);
    if (columns > 1) a_[0] = plus(plus(plus(a_[0], a_[1]), a_[2]), a_[3]);
    map_all(cube);
    expect_solved(estimate(), 10);
  }
}

TEST_F(Auto, AddsIndependentGroups) {
  draw_pairs(4000, 5, 3, 7.5);
  map_all(cut);
  expect_solved(estimate(), 7.5);
  EXPECT_TRUE(contains(used(), "3 independent groups")) << used();
}

TEST_F(Auto, CountsACopiedColumnOnce) {
  draw_pairs(4000, 1, 1, 1);
  a_.push_back(a_[0]);
  b_.push_back(mapped(b_[0], cut));
  expect_solved(estimate(), 1);
}

TEST_F(Auto, StraightensCutColumns) {
  draw_pairs(10'000, 3, 1, 1);
  for (ColumnSet* side : {&a_, &b_}) {
    const ColumnSet plain = *side;
    for (std::size_t k = 0; k < 3; ++k) {
      (*side)[k] =
          mapped(plus(plain[k], plain[(k + 1) % 3]), [](double x) { return cut(x / 1.4); });
    }
  }
  expect_solved(estimate(), 1);
}

TEST_F(Auto, UnmixesHeavyTailedColumns) {
  draw_pairs(5000, 3, 2, 1.5);
  map_all(cube);
  for (ColumnSet* side : {&a_, &b_}) {
    const ColumnSet plain = *side;
    for (std::size_t k = 0; k < 3; ++k) (*side)[k] = plus(plain[k], plain[(k + 1) % 3], 0.7);
  }
  expect_solved(estimate(), 1.5);
  EXPECT_TRUE(contains(used(), "unmixing")) << used();
}

TEST_F(Auto, HandlesZeroInflation) {
  for (const std::size_t columns : {1, 3}) {
    draw_pairs(5000, columns, 1, 1);
    for (std::size_t k = 0; k < columns; ++k) {
      std::fill_n(a_[k].begin(), 2500, 0);
      std::fill_n(b_[k].begin(), 2500, 0);
    }
    expect_solved(estimate(), std::log(2) + 0.5);
  }
}

TEST_F(Auto, SplitsStrongDependenceAtAnAtom) {
  draw_pairs(4000, 2, 2, 10);
  for (Numbers* column : {&a_[0], &a_[1], &b_[0], &b_[1]}) std::fill_n(column->begin(), 2000, 0);
  expect_solved(estimate(), std::log(2) + 5);
}

// Neighbours read high where a row shares its categories with too few others.
TEST_F(Auto, IsNotMisledByNumbersBesideManyCategories) {
  constexpr std::size_t rows = 10'000;
  const Numbers a = codes(rows, 100, random());
  const Numbers b = mapped(a, [&](double code) {
    return random().below(2) == 0 ? code : static_cast<double>(random().below(100));
  });
  const auto side = [&](const Numbers& code) {
    Frame frame = categories(code);
    frame.add("echo", plus(normals(rows, random()), code, 0.05));
    return frame;
  };
  const Frame first = side(a);
  expect_solved(lab_.estimate("auto", first, side(b)),
                0.505 * std::log(50.5) + 0.495 * std::log(0.5));
}

TEST_F(Auto, FindsDependenceThatNoPairOfColumnsShows) {
  constexpr std::size_t rows = 5000;
  draw_pairs(rows, 3, 1, 0.8);
  const Numbers signs = codes(rows, 2, random());
  for (std::size_t row = 0; row < rows; ++row) b_[0][row] *= 2 * signs[row] - 1;
  expect_solved(lab_.estimate("auto", side_by_side(categories(signs), numbers(a_)), numbers(b_)),
                0.8);
}

TEST_F(Auto, CorrectsSparseTables) {
  for (const auto& [levels, kept] : {std::pair{100, 0.3}, {300, 0.05}, {1000, 0.5}, {100, 0.0}}) {
    const Numbers a = codes(10'000, levels, random());
    const Numbers b = mapped(a, [&](double code) {
      return random().uniform() < kept ? code : static_cast<double>(random().below(levels));
    });
    const double other = (1 - kept) / levels;
    const double same = kept + other;
    const double truth =
        same * std::log(same * levels) + (levels - 1) * other * std::log(other * levels);
    expect_solved(lab_.estimate("auto", categories(a), categories(b)), truth);
  }
}

TEST_F(Auto, LearnsCoordinatesForManyCategories) {
  // B is normal around one of 200 normal centres, so it is nearly normal itself.
  constexpr std::size_t rows = 10'000;
  const Numbers category = codes(rows, 200, random());
  double truth = 0;
  for (int k = 0; k < 5; ++k) {
    const Numbers centres = normals(200, random());
    const Numbers means =
        mapped(category, [&](double code) { return centres[static_cast<std::size_t>(code)]; });
    b_.push_back(plus(normals(rows, random()), means, 0.8));
    truth += std::log1p(0.64 * variance(means)) / 2;
  }
  expect_solved(lab_.estimate("auto", categories(category), numbers(b_)), truth);
}

TEST_F(Auto, AFullTableGetsTheMillerMadowValue) {
  Numbers a;
  Numbers b;
  for (const auto& [first, second, count] :
       {std::tuple{0, 0, 40}, {0, 1, 10}, {1, 0, 10}, {1, 1, 40}}) {
    a.insert(a.end(), count, first);
    b.insert(b.end(), count, second);
  }
  EXPECT_NEAR(lab_.estimate("auto", categories(a), numbers({b})).value,
              0.8 * std::log(1.6) + 0.2 * std::log(0.4) - 1.0 / 200, 1e-12);
}

TEST_F(Auto, ReadsZeroOnIndependentColumns) {
  for (const std::size_t columns : {1, 5, 25}) {
    draw_pairs(10'000, columns, 0, 0);
    EXPECT_NEAR(estimate().value, 0, 0.01) << columns;
  }
}

TEST_F(Auto, IntervalHoldsTheTruthOnFewRows) {
  constexpr std::size_t draws = 200;
  for (const std::size_t rows : {20, 300}) {
    const Numbers held = drawn(draws, [&] {
      draw_pairs(rows, 1, 1, 0.5);
      const Estimate found = estimate();
      return found.low <= 0.5 && 0.5 <= found.high;
    });
    EXPECT_GE(mean(held), 0.95 - tolerance_of_share(0.95, draws)) << rows;
  }
}

TEST_F(Auto, IgnoresThreadsRowOrderSidesAndCopies) {
  draw_pairs(800, 3, 2, 1);
  b_[0] = plus(b_[0], mapped(b_[2], [](double x) { return x * x; }));
  const Frame a = numbers(a_);
  const Frame b = numbers(b_);
  Lab plain;
  const double value = plain.estimate("auto", a, b).value;
  ASSERT_TRUE(contains(plain.recorder().notes.back(), "network"));
  EXPECT_EQ(Lab(1, 3).estimate("auto", a, b).value, value);
  EXPECT_EQ(Lab().estimate("auto", b, a).value, value);
  std::vector<std::size_t> order = random().permutation(800);
  EXPECT_EQ(Lab().estimate("auto", take_rows(a, order), take_rows(b, order)).value, value);
  for (std::size_t row = 0; row < 300; ++row) order.push_back(row);
  EXPECT_EQ(Lab().estimate("auto", take_rows(a, order), take_rows(b, order)).value, value);
}

TEST_F(Auto, WarnsOfInfiniteInformation) {
  draw_pairs(500, 2, 0, 0);
  const Numbers sum = plus(a_[0], a_[1]);
  for (const Numbers& release : {a_[0], mapped(a_[0], [](double x) { return -cube(x); }), sum}) {
    Lab lab;
    EXPECT_GT(lab.estimate("auto", numbers(a_), numbers({release})).value, 4);
    EXPECT_TRUE(lab.warned("infinite"));
  }
}

TEST_F(Auto, WarnsOfAnIdentifier) {
  Numbers identifier(500);
  std::iota(identifier.begin(), identifier.end(), 0);
  const Frame label = categories(codes(500, 2, random()));
  EXPECT_NEAR(lab_.estimate("auto", categories(identifier), label).value, 0, 1e-3);
  EXPECT_TRUE(lab_.warned("only once"));
}

TEST_F(Auto, DrawsASampleOfALongTable) {
  draw_pairs(20'000, 2, 1, 1);
  expect_solved(lab_.estimate("auto", numbers(a_), numbers(b_), {{"max_rows", 4000}}), 1);
  EXPECT_TRUE(contains(lab_.recorder().notes.front(), "4000 of the 20000"));
}

TEST_F(Auto, ManagesWithoutKsgAndSaysSo) {
  const Workspace folder;
  for (const char* file : {"estimator-auto.so", "estimator-critic.so"}) {
    std::filesystem::copy(build_dir() / "lib/leaklab/plugins" / file, folder.path());
  }
  host::PluginHost host({folder.path()}, [](const std::string&) {});
  Recorder recorder;
  Context context = host.context(recorder, Random(1), 1);
  draw_pairs(5000, 1, 1, 0.8);
  map_all(cut);
  expect_solved(create<Estimator>("auto", {}, context).estimate(numbers(a_), numbers(b_), context),
                0.8);
  EXPECT_EQ(std::ranges::count(recorder.notes,
                               "ksg is not installed, so only the other methods were tried"),
            1);
}

TEST_F(Auto, AsksOnlyTheCandidatesThatItIsGiven) {
  draw_pairs(2000, 1, 1, 0.8);
  map_all(cut);
  const Estimate found = lab_.estimate("auto", numbers(a_), numbers(b_),
                                       {{"candidates", std::vector<std::string>{"copula"}}});
  EXPECT_LT(found.value, 0.5);
  EXPECT_FALSE(contains(lab_.recorder().notes.back(), "also tried"));
}

TEST_F(Auto, ReportsTermsThatAddUpToItsValue) {
  draw_pairs(500, 2, 1, 0.5);
  const Estimate found = lab_.estimate("auto", numbers(a_), numbers(b_), {{"pointwise", true}});
  const Curve& terms = lab_.recorder().curves.at(0);
  EXPECT_NEAR(mean(terms.y) + lab_.metric("correction").value, found.value, 1e-12);
  const double rho = rho_of(0.5);
  Numbers truth;
  for (const double row : terms.x) {
    const double a = a_[0][static_cast<std::size_t>(row) - 1];
    const double b = b_[0][static_cast<std::size_t>(row) - 1];
    truth.push_back((b * b - std::pow(b - rho * a, 2) / (1 - rho * rho)) / 2);
  }
  EXPECT_GT(correlation(terms.y, truth), 0.9);
}

TEST_F(Auto, ReadsNoLowerWithMoreColumns) {
  draw_pairs(1500, 150, 2, 1);
  for (const std::ptrdiff_t columns : {2, 10, 150}) {
    const Estimate found = lab_.estimate("auto", numbers({a_.begin(), a_.begin() + columns}),
                                         numbers({b_.begin(), b_.begin() + columns}));
    EXPECT_NEAR(found.value, 1, tolerance(std::sqrt(2 * (1 - std::exp(-1)) / 1500))) << columns;
  }
}

TEST_F(Auto, LeavesTheUpperEndOpenWhereTheRowsAreTooFew) {
  draw_pairs(100, 200, 200, 2);
  const Estimate found = estimate();
  EXPECT_LT(found.low, 2);
  EXPECT_TRUE(std::isinf(found.high));
  EXPECT_TRUE(lab_.warned("upper end is open"));
}

TEST_F(Auto, GivenNumbersItCountsOnlyWhatIsAdded) {
  draw_pairs(2000, 1, 1, 0.3);
  const ColumnSet given{normals(2000, random()), normals(2000, random())};
  const auto with_given = [&](const Numbers& own) {
    return numbers({plus(plus(own, given[0], 2), given[1], -2)});
  };
  const Estimate found = lab_.estimator("auto").estimate_given(with_given(a_[0]), with_given(b_[0]),
                                                               numbers(given), lab_.context());
  const double error = rho_of(0.3) / std::sqrt(2000.0);
  EXPECT_NEAR(found.value, 0.3, tolerance(error));
  EXPECT_LT(found.value - found.low, tolerance(error));
}

// Each person's rows lie in one clump, which a learner could tell by heart.
TEST_F(Auto, FindsNothingBetweenIndependentTraitsOfPeople) {
  constexpr std::size_t people = 60;
  Blocks blocks{.count = people};
  for (std::uint32_t row = 0; row < 15 * people; ++row) blocks.of_row.push_back(row % people);
  blocks.places.assign(blocks.of_row.begin(), blocks.of_row.end());
  lab_.context().set_blocks(blocks);
  const auto visits = [&](const Numbers& traits) {
    std::size_t row = 0;
    return drawn(15 * people, [&] { return traits[row++ % people] + 0.1 * random().normal(); });
  };
  for (const std::size_t columns : {1, 3, 10}) {
    draw_pairs(people, columns, 0, 0);
    for (ColumnSet* side : {&a_, &b_}) std::ranges::transform(*side, side->begin(), visits);
    // Under independence, twice the people times the Gaussian value is χ² with a degree for each
    // pair.
    const double allowed = tolerance(static_cast<double>(columns) / std::numbers::sqrt2 / people);
    EXPECT_NEAR(estimate().value, 0, allowed) << columns;
    const Frame label = categories(mapped(rounded(b_[0], 1), [](double x) { return x > 0; }));
    EXPECT_NEAR(lab_.estimate("auto", numbers(a_), label).value, 0, allowed) << columns;
  }
}

// Repeated values fill the table of counts, though each has one witness.
TEST_F(Auto, FindsALinkBetweenTraitsThatEachPersonRepeats) {
  constexpr std::size_t people = 400;
  draw_pairs(people, 1, 1, 0.8);
  Blocks blocks{.count = people};
  std::vector<std::size_t> rows(4 * people);
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row] = row / 4;
  blocks.of_row.assign(rows.begin(), rows.end());
  blocks.places.assign(rows.begin(), rows.end());
  const Frame a = take_rows(numbers(a_), rows);
  const Frame b = take_rows(numbers(b_), rows);
  const Frame given = take_rows(numbers({normals(people, random())}), rows);
  const double allowed = tolerance(rho_of(0.8) / std::sqrt(400.0));
  for (const Blocks& declared : {Blocks(), blocks}) {
    lab_.context().set_blocks(declared);
    EXPECT_NEAR(lab_.estimate("auto", a, b).value, 0.8, allowed);
    EXPECT_NEAR(lab_.estimator("auto").estimate_given(a, b, given, lab_.context()).value, 0.8,
                allowed);
  }
  const Frame copied = categories(codes(4 * people, 20, random()));
  EXPECT_NEAR(lab_.estimate("auto", copied, copied).value, std::log(20.0), allowed);
}

// Small tables of every kind of column, many of them degenerate.
TEST_F(Auto, GivesAFiniteOrderedAnswerOnAnyTable) {
  const auto side = [&](const Numbers& shared) {
    Frame frame;
    for (std::size_t count = 1 + random().below(3); count > 0; --count) {
      const Numbers base = partner(shared, static_cast<double>(random().below(3)) / 2, random());
      const double steps = std::pow(10, random().uniform(-0.7, 2));
      const std::uint64_t kind = random().below(4);
      if (kind == 0) {
        const Numbers code = rounded(mapped(base, [](double x) { return std::abs(x); }), steps);
        frame.builder().copy(categories(code));
      } else if (kind == 1) {
        frame.add("rounded", rounded(base, steps));
      } else {
        frame.add("wild",
                  mapped(base, [&](double x) { return std::exp(x * std::min(steps, 90.0)); }));
      }
    }
    return frame;
  };
  for (int trial = 0; trial < 60; ++trial) {
    const Numbers shared = normals(30 + random().below(120), random());
    const Frame a = side(shared);
    const Estimate found = lab_.estimate("auto", a, side(shared));
    ASSERT_TRUE(std::isfinite(found.value)) << trial;
    if (found.interval == Interval::none) continue;
    ASSERT_TRUE(found.low <= found.value && found.value <= found.high) << trial << used();
  }
}

}  // namespace
}  // namespace leaklab::test
