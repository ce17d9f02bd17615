// Fields and links of .npy and HDF5 files that are not the usual ones.
#include "any_table.hpp"
#include "tables/array.hpp"

namespace leaklab::test {
namespace {

TEST_F(AnyTable, NumPysMonthsYearsAndWeeksAreTheirFirstDays) {
  EXPECT_EQ(shown(fixture("arrays/units.npy"), {"month", "year", "week", "quarter"}),
            "month(i) 19783 -31 | year(i) -171664 nan | week(i) 7 -7 | quarter 0.25 1.5");
}

TEST_F(AnyTable, AFieldThatCannotBeReadIsAnErrorOnlyOnceItIsUsed) {
  const std::string file = fixture("arrays/units.npy");
  EXPECT_EQ(shown(file, {"padded"}), "padded(c) a b");
  EXPECT_EQ(tables::OpenTable(file, {}).array->read({7}, 0, 2).at(0).texts, (Texts{" a ", "b"}));
  EXPECT_TRUE(is_error(shown(file, {"phase"}), {"<c16"}));
  EXPECT_TRUE(is_error(shown(file, {"pair"}), {"several values"}));
  EXPECT_THROW(tables::RowStream(file, {{"tiny"}}), BadInput);
}

TEST_F(AnyTable, ASoftLinkIsAColumnUnlessItLeavesTheFile) {
  const std::string file = fixture("arrays/links.h5");
  EXPECT_EQ(shown(file), "age(i) 31 40 | hours(i) 35 20");
  EXPECT_EQ(shown(file, {}, {{"dataset", "hours"}}), "hours(i) 35 20");
  EXPECT_TRUE(is_error(shown(file, {}, {{"dataset", "through"}}), {"no dataset", "\"hours\""}));
}

}  // namespace
}  // namespace leaklab::test
