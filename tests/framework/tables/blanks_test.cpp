// Neither reader takes a cell for its neighbour: under blanks, comment signs and row names.
#include "any_table.hpp"

namespace leaklab::test {
namespace {

class Blanks : public AnyTable {
 protected:
  KeyRows privately(const std::string& file, const Texts& columns, const Settings& settings,
                    bool release = false) {
    return private_rows(folder.write("t.txt", file),
                        {columns, tables::format_from(Value::table(settings)), false, release});
  }

  std::string openly(const std::string& file, const Settings& settings) {
    return shown(folder.write("t.txt", file), {}, settings);
  }

  const Settings space{{"delimiter", "space"}};
  const Settings whitespace{{"delimiter", "whitespace"}};
};

TEST_F(Blanks, ASignBeforeTheNamesIsNoColumn) {
  for (const std::string sign : {"#", "%", "//"}) {
    const std::string file = sign + " p q r\n1.5 2 3\n4.5 5 6\n";
    for (const Settings& settings : {space, whitespace}) {
      EXPECT_EQ(openly(file, settings), "p 1.5 4.5 | q(i) 2 5 | r(i) 3 6") << sign;
      for (const bool release : {false, true}) {
        EXPECT_EQ(privately(file, {"p", "r"}, settings, release),
                  keys_of({{"1.5", "3"}, {"4.5", "6"}}));
      }
    }
  }
}

TEST_F(Blanks, ASignMayNameTheNumbersOfTheRows) {
  const std::string file = "# p q\n1 7 8\n";
  EXPECT_EQ(privately(file, {"p"}, space), keys_of({{"7"}}));
  EXPECT_EQ(privately(file, {"#", "q"}, space), keys_of({{"1", "8"}}));
}

TEST_F(Blanks, AHeaderWithTooManyWordsShiftsNoColumn) {
  for (const std::string header : {"# columns: p q r", "first name q r"}) {
    const std::string file = header + "\n10 20 30\n40 50 60\n";
    EXPECT_EQ(privately(file, {"q"}, whitespace), KeyRows{});
    EXPECT_EQ(privately(file, {"q"}, whitespace, true), keys_of({{"?"}, {"?"}}));
    EXPECT_FALSE(contains(openly(file, whitespace), "q(i) 30")) << header;
  }
}

// The same table with commas is the truth.
TEST_F(Blanks, SingleSpacesKeepEmptyCellsInPlace) {
  Random random(5);
  const Texts values{"", "7", "25", "310.5", "\"a b\"", "\"say \"\" so\""};
  for (int trial = 0; trial < 300; ++trial) {
    const Texts names{"id", "x", "mass", "note"};
    std::string commas = "id,x,mass,note\n1,2,3,c\n";
    std::string spaces = "id x mass note\n1 2 3 c\n";
    for (int row = 0; row < 6; ++row) {
      const std::size_t filled = random.below(3);
      for (std::size_t i = 0; i < names.size(); ++i) {
        const std::string cell = i == filled ? "9" : values[random.below(i == 3 ? 6 : 4)];
        const std::string written = i == 3 && !cell.empty() && cell[0] != '"' ? "d" : cell;
        commas += written + (i == 3 ? "\n" : ",");
        spaces += written + (i == 3 ? "\n" : " ");
      }
    }
    const Settings::value_type top{"skip", 0};
    ASSERT_EQ(openly(spaces, {space[0], top}), openly(commas, {top})) << spaces;
    ASSERT_EQ(privately(spaces, names, space), privately(commas, names, {}, true)) << spaces;
  }
}

TEST_F(Blanks, AnAlignedRowLacksItsLastCellsOnlyIfTheOthersStandUnderTheirNames) {
  const std::string file = "day   rain   wind\n  1    0.5     12\n  2    1.5     14\n";
  const std::string last = file + "  3    2.5\n";
  EXPECT_EQ(openly(last, whitespace), "day(i) 1 2 3 | rain 0.5 1.5 2.5 | wind(i) 12 14 nan");
  EXPECT_EQ(privately(last, {"rain"}, whitespace), keys_of({{"0.5"}, {"1.5"}, {"2.5"}}));
  const std::string middle = file + "  3            16\n";
  EXPECT_TRUE(is_error(openly(middle, whitespace), {"t.txt:4:", "which cell is missing"}));
  EXPECT_EQ(privately(middle, {"rain"}, whitespace), keys_of({{"0.5"}, {"1.5"}}));
  EXPECT_EQ(privately(middle, {"rain"}, whitespace, true), keys_of({{"0.5"}, {"1.5"}, {"?"}}));
}

TEST_F(Blanks, WhereBothReadingsFitTheSettingDecides) {
  const std::string file = "id kg cm\n10 70 80\n11 71 81\n1  90\n";
  EXPECT_TRUE(is_error(openly(file, whitespace), {"t.txt:4:", "‹delimiter = \"space\"›"}));
  EXPECT_EQ(openly(file, space), "id(i) 10 11 1 | kg(i) 70 71 nan | cm(i) 80 81 90");
}

TEST_F(Blanks, RowNamesAndGapsShiftNoColumn) {
  const KeyRows truth = keys_of({{"5", "6"}, {"?", "7"}, {"8", "?"}});
  const Texts names{"p", "q"};
  EXPECT_EQ(privately("\"p\" \"q\"\n\"1\" 5 6\n\"2\"  7\n\"3\" 8 \n", names, {}), truth);
  EXPECT_EQ(privately("\"p\",\"q\"\n\"1\",5,6\n\"2\",,7\n\"3\",8,\n", names, {}), truth);
  EXPECT_EQ(privately("\"p\",\"q\"\n\"a\",5,6\n\"b\",,7\n\"c\",8,\"\"\n", names, {}), truth);
  EXPECT_EQ(privately(" p q\n0 5 6\n1  7\n10 8 \n", names, space), truth);
  EXPECT_EQ(privately(" p q\n 5 6\n15 6\n", names, space), keys_of({{"5", "6"}, {"15", "6"}}));
  EXPECT_EQ(privately("\"p\",\"q\"\n\"x\",6,\n", names, {}), keys_of({{"x", "6"}}));
}

// The same table with commas and no row names is the truth.
TEST_F(Blanks, RowNamesAreSeenAboveAnEmptyLastColumn) {
  const Texts names{"p", "q"};
  const auto both = [&](const std::string& file, const Settings& settings) {
    return shown(folder.write("t.txt", file), names, settings);
  };
  const std::string truth = both("p,q,r\n5,6,\n7,8,\n", {});
  const std::vector<std::pair<std::string, Settings>> files{
      {" p q r\n0 5 6 \n1 7 8 \n", {}},
      {" p q r\n4 5 6 1\n4 7 8 \n", space},
      {" p q r\nann 5 6 \nbob 7 8 \n", whitespace},
      {"# p q r\n1 5 6 9\n2 7 8 \n", space},
      {"\"p\" \"q\" \"r\"\n\"1\" 5 6 \n\"2\" 7 8 \n", {}},
      {"\"p\",\"q\",\"r\"\n\"1\",5,6,\n\"2\",7,8,\n", {}}};
  for (const auto& [file, settings] : files) {
    EXPECT_EQ(both(file, settings), truth) << file;
    EXPECT_EQ(privately(file, names, settings.empty() && file[0] == ' ' ? space : settings),
              keys_of({{"5", "6"}, {"7", "8"}}))
        << file;
  }
  EXPECT_EQ(both("p q\n1  6\n2  8\n", whitespace), "p(i) 1 2 | q(i) 6 8");
}

TEST_F(Blanks, ADelimiterThatMayHideARowNameIsWarnedOf) {
  EXPECT_EQ(openly("p q\n1 6 \n2 8 \n", whitespace), "p(i) 1 2 | q(i) 6 8");
  ASSERT_FALSE(quiet());
  EXPECT_TRUE(contains(lab.recorder().warnings.back(), "each row ends in a delimiter"));
}

}  // namespace
}  // namespace leaklab::test
