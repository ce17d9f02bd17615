// Where a table shows that the certificate's conditions fail, none is given.
#include <fmt/format.h>

#include <leaklab/random.hpp>

#include "end_to_end/examples.hpp"

namespace leaklab::test {
namespace {

class CertificateConditions : public testing::Test {
 protected:
  // `shift` moves the size of one group. Every `blank`th row has no group.
  void write_table(int people, int copies, double shift, int blank = 0) const {
    Random random(1);
    std::string table = "group,size\n";
    for (int person = 0; person < people; ++person) {
      const bool first = random.uniform() < 0.5;
      const char* group = blank > 0 && person % blank == 0 ? "" : first ? "a" : "b";
      const std::string row = fmt::format("{},{}\n", group, random.normal() + (first ? shift : 0));
      for (int copy = 0; copy < copies; ++copy) table += row;
    }
    folder_.write("table.csv", table);
  }

  Outcome release(std::vector<std::string> flags) const {
    folder_.write("spec.toml",
                  "source = { use = 'table', path = 'table.csv', secret = 'group' }\n"
                  "mechanism = { use = 'generalize', k = 300 }\n");
    flags.insert(flags.begin(),
                 {"release", "spec.toml", "--out", "out.csv", "--max-leakage", "0.6"});
    return folder_.leaklab(flags);
  }

  Workspace folder_;
};

TEST_F(CertificateConditions, EveryReleasedRowHasASecret) {
  write_table(2000, 1, 0.2, 4);
  EXPECT_TRUE(ended(release({"--certify"}), 1, {"500 rows have no recorded secret"}));
  EXPECT_TRUE(ended(release({"--certify", "--set", "source.missing=drop"}), 0));
}

TEST_F(CertificateConditions, RowsAreNoCopies) {
  write_table(100, 20, 0.2);
  EXPECT_TRUE(ended(release({"--certify"}), 1, {"copies of others"}));
  EXPECT_TRUE(ended(release({}), 0, {"the fit has seen the rows that check it"}));
}

TEST_F(CertificateConditions, NewRowsDoNotRefuteASavedOne) {
  write_table(2000, 1, 0.2);
  ASSERT_TRUE(ended(release({"--certify", "--save-fit", "saved.fit"}), 0));
  write_table(3000, 1, 0.2);
  EXPECT_TRUE(ended(release({"--certify", "--load-fit", "saved.fit"}), 0, {"same population"}));
  write_table(3000, 1, 1.5);
  EXPECT_TRUE(ended(release({"--certify", "--load-fit", "saved.fit"}), 1, {"another population"}));
}

}  // namespace
}  // namespace leaklab::test
