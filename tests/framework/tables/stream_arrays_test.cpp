#include <gtest/gtest.h>
#include <hdf5.h>

#include <cerrno>
#include <unordered_set>

#include "support/lab.hpp"
#include "support/workspace.hpp"
#include "tables/read_table.hpp"
#include "tables/stream_rows.hpp"

namespace {
int flock_error = 0;
}  // namespace

// Stands in for the C library's, as a cluster's file system would answer.
extern "C" __attribute__((visibility("default"))) int flock(int /*file*/, int /*operation*/) {
  errno = flock_error;
  return flock_error == 0 ? 0 : -1;
}

namespace leaklab::test {
namespace {

namespace fs = std::filesystem;

std::string sample(const std::string& name) {
  return source_dir() / "tests/framework/tables/arrays" / name;
}

std::size_t count_rows(const std::string& path) {
  tables::RowStream rows(path, {});
  std::size_t count = 0;
  while (rows.next()) ++count;
  return count;
}

class OneRule : public testing::TestWithParam<std::string> {
 protected:
  // For each row, its order against the typed value: <, =, > or ?.
  std::string order(const std::string& column, const std::string& typed) {
    tables::RowStream rows(path(), {{column}});
    const tables::Key key = tables::Key::typed(typed, rows.format());
    const tables::Keys keys({typed}, rows.format());
    std::string signs;
    while (rows.next()) {
      const std::partial_ordering found = rows[0].compare(key);
      signs += std::is_eq(found) ? '=' : std::is_lt(found) ? '<' : std::is_gt(found) ? '>' : '?';
      EXPECT_EQ(rows[0].key() == key, std::is_eq(found));
      EXPECT_EQ(keys.find(rows[0]).has_value(), std::is_eq(found));
    }
    return signs;
  }

  std::string path() const {
    if (GetParam() != "csv") return sample("keys." + GetParam());
    return folder.write("keys.csv",
                        "id,big,w,h,flag\n"
                        "-1152921504606846976,18446744073709551615,0.1,0.1,True\n"
                        "-1152921504606846977,18446744073709551614,0.10,.1,TRUE\n"
                        "-1152921504606846978,18446744073709551613,0.3,0.3,true\n"
                        "-1152921504606846979,18446744073709551612,7.0,7,False\n"
                        "-1152921504606846980,18446744073709551611,,nan,false\n");
  }

  Workspace folder;
};

TEST_P(OneRule, HugeIdsStayApart) {
  EXPECT_EQ(order("id", "-1152921504606846978"), ">>=<<");
  EXPECT_EQ(order("big", "18446744073709551614.0"), ">=<<<");
  std::unordered_set<tables::Key, tables::Key::Hash> people;
  for (tables::RowStream rows(path(), {{"id"}}); rows.next();) people.insert(rows[0].key());
  EXPECT_EQ(people.size(), 5U);
}

TEST_P(OneRule, NarrowFloatsAreTheDecimalsThatWereSaved) {
  for (const char* column : {"w", "h"}) {
    EXPECT_EQ(order(column, "0.1"), "==>>?");
    EXPECT_EQ(order(column, "0.3"), "<<=>?");
    EXPECT_EQ(order(column, "7.0"), "<<<=?");
  }
}

TEST_P(OneRule, BooleansAreZeroAndOne) {
  for (const char* typed : {"1", "true", "True"}) EXPECT_EQ(order("flag", typed), "===<<");
}

INSTANTIATE_TEST_SUITE_P(Formats, OneRule, testing::Values("csv", "npy", "h5"),
                         [](const auto& format) { return format.param; });

TEST(UserBlock, IsPassedOverUnderAnyNameButThatOfText) {
  const Workspace folder;
  Lab lab;
  for (const char* name : {"a.h5", "a.mat", "a"}) {
    fs::copy_file(sample("keys.h5"), folder.path(name));
    EXPECT_EQ(count_rows(folder.path(name)), 5U);
    EXPECT_EQ(tables::read_table(folder.path(name), {{"flag"}}, lab.context()).rows(), 5U);
  }
}

TEST(UserBlock, ARowThatHoldsTheSignatureChangesNothing) {
  const Workspace folder;
  const std::string text = "a\n" + std::string(510, '7') + "\x89HDF\r\n\x1A\n8\n";
  for (const char* name : {"a.csv", "a.dat"}) EXPECT_EQ(count_rows(folder.write(name, text)), 2U);
}

TEST(Hdf5Input, OpensWhereFilesCannotBeLocked) {
  constexpr int not_supported_on_cray = 524;
  for (const int error : {ENOSYS, not_supported_on_cray}) {
    flock_error = error;
    EXPECT_EQ(count_rows(sample("keys.h5")), 5U);
  }
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  EXPECT_LT(H5Fopen(sample("keys.h5").c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), 0)
      << "the stand-in for flock is not in use";
  flock_error = 0;
}

TEST(ArrayErrors, HoldNoNameFromTheFile) {
  const auto error = [](const std::string& name, const tables::StreamOptions& options) {
    return error_of<BadInput>([&] { const tables::RowStream rows(sample(name), options); });
  };
  EXPECT_FALSE(contains(error("records.npy", {{"wort"}}), "word"));
  EXPECT_FALSE(contains(error("several.h5", {}), "people"));
  EXPECT_FALSE(contains(error("several.h5", {{"town"}, {.dataset = "people"}}), "city"));
  EXPECT_FALSE(contains(error("several.h5", {{}, {.dataset = "staff"}}), "people"));
}

}  // namespace
}  // namespace leaklab::test
