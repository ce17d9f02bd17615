// A label of more classes than `classifier` takes, or with few rows for each.
#include <gtest/gtest.h>

#include "laws.hpp"

namespace leaklab::test {
namespace {

// Each class has a normal centre, and its rows lie about that with unit variance.
class ManyClasses : public testing::Test {
 protected:
  void draw(std::size_t classes, std::size_t columns, std::size_t rows, double spread) {
    label = codes(rows, classes, random);
    centres.clear();
    points.clear();
    while (centres.size() < columns) {
      const Numbers& own =
          centres.emplace_back(drawn(classes, [&] { return spread * random.normal(); }));
      points.push_back(mapped(label, [&](double code) {
        return own[static_cast<std::size_t>(code)] + random.normal();
      }));
    }
  }

  // The mean log ratio under the true law, on the rows that were drawn.
  [[nodiscard]] double truth() const {
    double sum = 0;
    for (std::size_t row = 0; row < label.size(); ++row) {
      Numbers logs(centres[0].size());
      for (std::size_t j = 0; j < centres.size(); ++j) {
        for (std::size_t k = 0; k < logs.size(); ++k) {
          logs[k] += centres[j][k] * (points[j][row] - centres[j][k] / 2);
        }
      }
      const double own = logs[static_cast<std::size_t>(label[row])];
      sum -= std::log(mean(mapped(logs, [&](double one) { return std::exp(one - own); })));
    }
    return sum / static_cast<double>(label.size());
  }

  Lab lab;
  Random& random = lab.random();
  Numbers label;
  ColumnSet centres;
  ColumnSet points;
};

TEST_F(ManyClasses, AreSolvedAgainstFewColumnsOrMany) {
  for (const std::size_t columns : {10, 40, 200}) {
    SCOPED_TRACE(columns);
    draw(100, columns, 2000, std::sqrt(10 / static_cast<double>(columns)));
    expect_solved(lab.estimate("auto", categories(label), numbers(points)), truth());
  }
}

TEST_F(ManyClasses, AreSolvedAsNumbersAndAgainstCorrelatedColumns) {
  draw(300, 40, 3000, 0.7);
  expect_solved(lab.estimate("auto", numbers({label}), numbers(mixed(points, 60, random))),
                truth());
}

TEST_F(ManyClasses, ShowNothingOfIndependentColumns) {
  for (const auto& [classes, columns, rows] :
       {std::tuple{100, 40, 500}, {300, 10, 900}, {300, 40, 900}}) {
    draw(classes, columns, rows, 0);
    const Estimate found = lab.estimate("auto", categories(label), numbers(points));
    EXPECT_NEAR(found.value, 0, 0.03);
    EXPECT_LE(found.low, 0);
  }
}

// A narrow kernel learns the training rows by heart, and must not tell which classes they lack.
TEST_F(ManyClasses, OfFewRowsDoNotGiveTheirFoldAway) {
  for (int round = 0; round < 6; ++round) {
    draw(64, 300, 400, 0);
    EXPECT_NEAR(lab.estimate("classifier", categories(label), numbers(points)).value, 0, 0.03);
  }
}

}  // namespace
}  // namespace leaklab::test
