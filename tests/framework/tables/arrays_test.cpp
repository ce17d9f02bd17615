// The files under arrays/ were written by NumPy and h5py; see write.py there.
#include <fstream>

#include "reading.hpp"
#include "tables/stream_rows.hpp"

namespace leaklab::test {
namespace {

std::string sample_path(const std::string& name) {
  return source_dir() / "tests/framework/tables/arrays" / name;
}

std::string sample(const std::string& name) {
  std::ostringstream bytes;
  bytes << std::ifstream(sample_path(name), std::ios::binary).rdbuf();
  return bytes.str();
}

std::string npy(const std::string& header, const std::string& data = "") {
  return std::string("\x93NUMPY\x01\0", 8) + static_cast<char>(header.size()) + '\0' + header +
         data;
}

using Npy = Reading;
using Hdf5 = Reading;

const std::string matrix = "1 1.5 0.25 | 2(i) -2 4";

TEST_F(Npy, MatricesInEitherOrderAndVectorsAreRead) {
  EXPECT_EQ(read(sample("matrix.npy")), matrix);
  EXPECT_TRUE(lab.warned("dropped 1 of 3 rows"));
  EXPECT_EQ(read(sample("fortran.npy")), matrix);
  EXPECT_EQ(read(sample("fortran.npy"), {{"columns", names({"2"})}}), "2(i) -2 0 4");
  EXPECT_EQ(read(sample("vector.npy")), "1(i) 3 -1");
  EXPECT_EQ(read(sample("vector.npy"), {{"types", types("1", "categorical")}}), "1(c) 3 -1");
}

TEST_F(Npy, RecordsOfEveryKindAreRead) {
  EXPECT_EQ(read(sample("records.npy")),
            "i1(i) -3 7 | i2(i) -300 300 | u4(i) 4000000000 1 | f2 0.5 -2.5 | f4 1.25 8 | "
            "flag(c) true false | word(c) Zürich Oslo | bytes(c) ab abc | day(i) 19753 -1 | "
            "when 1.5 0.25");
}

TEST_F(Npy, WhatIsNoTableIsRefused) {
  EXPECT_TRUE(is_error(read(sample("cube.npy")), {"3 dimensions"}));
  EXPECT_TRUE(is_error(read(sample("complex.npy")), {"<c16"}));
  EXPECT_TRUE(is_error(read(npy("{'descr': '|O', 'shape': (1,)}")), {"|O"}));
  EXPECT_TRUE(is_error(read(npy("{'descr': '<f2', 'shape': (1,)}", std::string("\0\x7C", 2))),
                       {"row 1", "not a finite number"}));
  EXPECT_TRUE(is_error(read(npy("{'descr': '<f8', 'shape': (1000000000000000, 2)}")), {"MiB"}));
  EXPECT_TRUE(is_error(read(npy("{'descr': '<f8', 'shape': (1, 1000000000000)}")), {"100000"}));
}

TEST_F(Npy, AFileCutAnywhereIsRefused) {
  const std::string whole = sample("matrix.npy");
  for (std::size_t size = 6; size < whole.size(); size += 3) {
    EXPECT_TRUE(is_error(read(whole.substr(0, size)), {"cut short"})) << size;
  }
}

TEST_F(Hdf5, TheOnlyDatasetNeedsNoName) { EXPECT_EQ(read(sample("one.h5")), matrix); }

TEST_F(Hdf5, GroupsVectorsAndRecordsAreRead) {
  const std::string file = sample("several.h5");
  EXPECT_EQ(read(file, {{"dataset", "people"}}),
            "age(i) 31 40 | city(c) Zürich Oslo | member(c) TRUE FALSE");
  EXPECT_EQ(read(file, {{"dataset", "/people/age"}}), "age(i) 31 40");
  EXPECT_EQ(read(file, {{"dataset", "records"}}), "height 1.5 1.75 | code(c) ab c | note(c) x y");
}

TEST_F(Hdf5, AnUnclearOrDamagedFileIsRefusedWithoutTheLibrarysOwnOutput) {
  const std::string file = sample("several.h5");
  testing::internal::CaptureStderr();
  EXPECT_TRUE(is_error(read(file), {"--dataset", "people/age"}));
  EXPECT_TRUE(is_error(read(file, {{"dataset", "folk"}}), {"no dataset \"folk\"", "records"}));
  EXPECT_TRUE(is_error(read(file.substr(0, file.size() / 2)), {"whole file"}));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_F(Hdf5, ValuesInOtherFilesAreNotRead) {
  folder.write("one.h5", sample("one.h5"));
  EXPECT_TRUE(is_error(read(sample("several.h5"), {{"dataset", "linked"}}), {"no dataset"}));
  EXPECT_TRUE(is_error(read(sample("several.h5"), {{"dataset", "outside"}}), {"other files"}));
}

TEST(ArrayStream, GivesNumbersAndTextsRowByRow) {
  tables::RowStream numbers(sample_path("fortran.npy"), {{"1"}});
  std::vector<std::optional<double>> values;
  while (numbers.next()) values.push_back(numbers.number(0));
  EXPECT_EQ(values, (std::vector<std::optional<double>>{1.5, std::nullopt, 0.25}));

  tables::RowStream people(sample_path("several.h5"), {{"city", "age"}, {.dataset = "people"}});
  ASSERT_TRUE(people.next());
  EXPECT_EQ(people.text(0), "Zürich");
  EXPECT_EQ(people.text(1), "31");
  EXPECT_TRUE(people.next());
  EXPECT_FALSE(people.next());
}

}  // namespace
}  // namespace leaklab::test
