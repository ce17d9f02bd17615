#include "release/table_sketch.hpp"

#include <gtest/gtest.h>
#include <leaklab/random.hpp>

#include <cmath>
#include <numeric>

namespace leaklab::host {
namespace {

Frame numbered(std::size_t first, std::size_t rows) {
  std::vector<double> ids(rows);
  std::iota(ids.begin(), ids.end(), static_cast<double>(first));
  Frame frame;
  frame.add("id", std::move(ids));
  return frame;
}

TEST(TableSketch, IgnoresTheOrderOfRowsColumnsAndCategories) {
  Frame first;
  first.add("age", {30, 40, 40});
  first.add("job", {0, 1, 1}, ColumnType::categorical, {"clerk", "cook"});
  Frame second;
  second.add("job", {0, 1, 0}, ColumnType::categorical, {"cook", "clerk"});
  second.add("age", {40, 30, 40});
  EXPECT_EQ(TableSketch(first).unshared_rows(TableSketch(second)), 0);
  EXPECT_EQ(TableSketch(first).unshared_rows(TableSketch(second.view().head(2))), 1);
}

TEST(TableSketch, CountsTheRowsThatOnlyOneTableHas) {
  Random random(1);
  for (int trial = 0; trial < 20; ++trial) {
    const std::size_t first = random.below(1'000'000);
    const std::size_t shift = 100 + random.below(4900);
    const double unshared = 2.0 * static_cast<double>(shift);
    // Four standard errors of a sum of 1,024 squares.
    EXPECT_NEAR(TableSketch(numbered(first, 5000))
                    .unshared_rows(TableSketch(numbered(first + shift, 5000))),
                unshared, 4 * unshared * std::sqrt(2.0 / 1024));
  }
}

TEST(TableSketch, ResemblesATableWithMostOfItsRowsAfterBeingStored) {
  Encoder out;
  TableSketch(numbered(0, 5000)).encode(out);
  Decoder in(out.bytes());
  const TableSketch stored(in);
  EXPECT_TRUE(stored.resembles(TableSketch(numbered(500, 5000))));
  EXPECT_FALSE(stored.resembles(TableSketch(numbered(2500, 5000))));
}

}  // namespace
}  // namespace leaklab::host
