#include <gtest/gtest.h>

#include "support/lab.hpp"
#include "support/statistics.hpp"
#include "support/workspace.hpp"

namespace leaklab::test {
namespace {

using Numbers = std::vector<double>;

struct Neighbours : testing::Test {
  // The answers on the original and on the neighbour, column after column.
  Numbers answers(Settings settings) {
    settings.emplace_back("path", folder.write("pay.csv", "pay\n10\n20\n30\n500\n"));
    settings.emplace_back("column", "pay");
    const Atoms law = lab.source("neighbours", settings).atoms(lab.context());
    Numbers flat;
    for (const ColumnView column : law.data) flat.insert(flat.end(), {column[0], column[1]});
    return flat;
  }

  Lab lab;
  Workspace folder;
};

TEST_F(Neighbours, AnswersEachQueryOnBothTables) {
  EXPECT_EQ(answers({}), (Numbers{4, 5}));
  EXPECT_EQ(answers({{"bounds", Numbers{10, 30}}, {"answers", 2}}), (Numbers{2, 3, 2, 3}));
  EXPECT_EQ(answers({{"query", "sum"}, {"bounds", Numbers{-200, 100}}}), (Numbers{160, -40}));
  EXPECT_EQ(answers({{"query", "mean"}, {"bounds", Numbers{0, 100}}, {"change", "remove"}}),
            (Numbers{40, 20}));
  EXPECT_EQ(answers({{"query", "histogram"}, {"edges", Numbers{0, 20, 40}}, {"value", 25}}),
            (Numbers{1, 1, 2, 3}));
}

TEST_F(Neighbours, TheSecretIsAFairCoinThatSetsTheAnswer) {
  const Source source = lab.source("neighbours");
  const Sample sample = source.draw(10000, lab.context());
  EXPECT_NEAR(mean(sample.secret[0].values()), 0.5, tolerance_of_share(0.5, 10000));
  for (std::size_t row = 0; row < 100; ++row) {
    EXPECT_EQ(sample.data[0][row], 1000 + sample.secret[0][row]);
  }
  EXPECT_NEAR(source.information(lab.context()), 0.693147, 1e-6);
  const Settings outside{{"bounds", Numbers{0, 10}}, {"value", 10}};
  EXPECT_EQ(lab.source("neighbours", outside).information(lab.context()), 0);
}

TEST_F(Neighbours, RefusesWhatItCannotAsk) {
  EXPECT_THROW(answers({{"query", "sum"}}), BadInput);
  EXPECT_THROW(answers({{"query", "histogram"}}), BadInput);
  EXPECT_THROW(answers({{"bounds", Numbers{3, 3}}}), BadInput);
  EXPECT_THROW(answers({{"change", "remove"}, {"value", 11}}), BadInput);
}

}  // namespace
}  // namespace leaklab::test
