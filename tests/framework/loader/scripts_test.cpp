#include "loader/scripts.hpp"

#include <gtest/gtest.h>

#include "support/workspace.hpp"

namespace leaklab::test {
namespace {

std::string plugins_in(const std::string& text, const std::string& file = "mine.py") {
  const Workspace folder;
  std::string found;
  for (const Script& script : host::scripts_in(folder.write(file, text))) {
    found += host::kind_name(script.kind) + "/" + script.name + " ";
  }
  return found;
}

TEST(Scripts, AreKnownByTheirDecorators) {
  EXPECT_EQ(plugins_in("import leaklab as ll\r\n@ll.estimator\r\ndef mine2(a, b):\r\n"
                       "@ll.source(\n  information=lambda rename='x': 0,\n  name = 'law',\n)\n"
                       "@other\nclass Ignored:\n"
                       "@mechanism()\nclass RandomRounding(Base):\n"),
            "estimator/mine2 source/law mechanism/random_rounding ");
}

TEST(Scripts, OtherFilesHoldNone) {
  EXPECT_EQ(plugins_in("import dlt\n@dlt.source\ndef rows():\n"), "");
  EXPECT_EQ(plugins_in("import leaklab\n# @leaklab.source\n@cache\ndef rows():\n"), "");
  EXPECT_EQ(plugins_in("leaklab.measure(f, name='made')\n", "measure-made.py"), "measure/made ");
}

TEST(Scripts, AClassGivesItsWordsInLowerCase) {
  for (const auto& [identifier, name] : {std::pair("MINE2", "mine2"),
                                         {"InfoNCE", "info_nce"},
                                         {"KSGRank", "ksg_rank"},
                                         {"Knn2D", "knn2d"},
                                         {"my_Way", "my_way"}}) {
    EXPECT_EQ(plugin_name_of(identifier), name);
  }
}

}  // namespace
}  // namespace leaklab::test
