// LibTorch is opened only for the settings that need it.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "end_to_end/examples.hpp"
#include "support/libtorch.hpp"

namespace leaklab::test {
namespace {

class AutogradModule : public testing::Test {
 protected:
  void SetUp() override {
    std::string table = "a,b\n";
    for (int row = 0; row < 100; ++row) table += fmt::format("{}.5,{}.5\n", row, row * row % 97);
    folder.write("table.csv", table);
  }

  // The loader names each library that it maps.
  Outcome mine(const std::vector<std::string>& more) const {
    std::vector<std::string> words{"env",
                                   "LD_DEBUG=files",
                                   leaklab_program(),
                                   "mi",
                                   "table.csv",
                                   "--a",
                                   "a",
                                   "--b",
                                   "b",
                                   "--estimator",
                                   "mine",
                                   "--set",
                                   "epochs=2"};
    words.insert(words.end(), more.begin(), more.end());
    return folder.run(words);
  }

  // With a copy of the plugin, which looks for the module in the scratch folder.
  Outcome unfused_elsewhere() const {
    std::filesystem::create_directories(folder.path("plugins"));
    std::filesystem::copy(build_dir() / "lib/leaklab/plugins/estimator-mine.so",
                          folder.path("plugins"));
    return mine({"--set", "fused=false", "--plugin-path", "plugins"});
  }

  const Workspace folder;
};

TEST_F(AutogradModule, IsNotMappedByAFusedEstimate) {
  const Outcome outcome = mine({});
  EXPECT_TRUE(ended(outcome, 0, {"estimator-mine.so"}));
  EXPECT_FALSE(contains(outcome.err, "libtorch"));
}

TEST_F(AutogradModule, IsMappedWhenAskedFor) {
  if (!has_libtorch()) GTEST_SKIP() << "built without LibTorch";
  EXPECT_TRUE(ended(mine({"--set", "fused=false"}), 0, {"libtorch"}));
}

TEST_F(AutogradModule, IfMissingTheErrorSaysHowToGetIt) {
  EXPECT_TRUE(ended(unfused_elsewhere(), 2, {"need LibTorch", "-DLEAKLAB_TORCH=ON"}));
}

// Its cells would pass for those of the module that the plugin was built with.
TEST_F(AutogradModule, OfAnotherBuildIsRefused) {
  if (!has_libtorch()) GTEST_SKIP() << "built without LibTorch";
  std::filesystem::copy(build_dir() / "lib/leaklab/autograd.so", folder.path("original"));
  std::string bytes = folder.read("original");
  const std::size_t name = bytes.find("autograd of source ");
  ASSERT_NE(name, std::string::npos);
  bytes[name] = 'A';
  folder.write("autograd.so", bytes);
  EXPECT_TRUE(ended(unfused_elsewhere(), 2, {"is from another build"}));
}

}  // namespace
}  // namespace leaklab::test
