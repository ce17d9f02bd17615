#include "loader/schema.hpp"

#include <gtest/gtest.h>
#include <leaklab/plugin.hpp>

#include "digest/digest.hpp"
#include "support/lab.hpp"
#include "support/statistics.hpp"
#include "text/nearest.hpp"

namespace leaklab::test {
namespace {

using Names = std::vector<std::string>;

struct Members {
  int count = 3;
  std::optional<double> rate;
  Names names;
  std::map<std::string, std::vector<double>> bounds;

  void declare(Parameters& parameters) {
    parameters.add("count", count, "").at_least(1);
    parameters.add("rate", rate, "").above(0).at_most(1);
    parameters.add("names", names, "").one_of({"ann", "bob"});
    parameters.add("bounds", bounds, "");
  }
};

Members assigned(const Settings& settings) {
  Members members;
  const Parameters parameters = detail::parameters_of(members);
  const host::Plugin plugin{Kind::estimator, "e", "", parameters.declared(), {}, nullptr};
  const RawValue raw(host::resolve(plugin, Value::table(settings)));
  parameters.assign(Value::from_raw(*raw.get()));
  return members;
}

TEST(Schema, CarriesEveryShapeOfValueAcrossTheBoundary) {
  const Members members = assigned({{"count", 1e3},
                                    {"rate", 1},
                                    {"names", "bob"},
                                    {"bounds", Value::table({{"age", std::vector{0, 90}}})}});
  EXPECT_EQ(members.count, 1000);
  EXPECT_EQ(members.rate, 1.0);
  EXPECT_EQ(members.names, Names{"bob"});
  EXPECT_EQ(members.bounds.at("age"), (std::vector{0.0, 90.0}));
  EXPECT_EQ(assigned({}).count, 3);
  EXPECT_FALSE(assigned({}).rate);
}

TEST(Schema, SaysWhatIsAllowed) {
  EXPECT_EQ(error_of<BadInput>([] { assigned({{"rate", 0}}); }),
            R"("rate" of estimator "e" must be a number, above 0 and at most 1; it is 0)");
  for (const Settings& wrong :
       {Settings{{"count", 2.5}}, Settings{{"count", true}}, Settings{{"count", 1e12}},
        Settings{{"rate", unknown}}, Settings{{"rate", "0.5"}},
        Settings{{"names", Names{"ann", "cy"}}}, Settings{{"bounds", 1}}, Settings{{"other", 1}}}) {
    EXPECT_THROW(assigned(wrong), BadInput) << host::to_toml(Value::table(wrong));
  }
}

TEST(Nearest, PrefersALikeNameToAShortOne) {
  EXPECT_EQ(host::nearest("Sigam", {"k", "mean", "sigma"}), "sigma");
  EXPECT_EQ(host::nearest("hours", {"age", "sex", "hours-per-week"}), "hours-per-week");
  EXPECT_EQ(host::nearest("roh", {"k", "rho"}), "rho");
  EXPECT_EQ(host::nearest("salary", {"age", "sex", "hours-per-week"}), std::nullopt);
  EXPECT_EQ(host::nearest_of("--c", {"--a", "--b"}), "the choices are --a, --b");
}

TEST(Random, DrawsFollowTheirLaws) {
  constexpr std::size_t count = 20000;
  Random random = host::seeded_stream("laws");
  std::vector<double> normal_tail;
  std::vector<double> laplace_tail;
  std::vector<double> stays;
  for (std::size_t i = 0; i < count; ++i) {
    normal_tail.push_back(random.normal() > 1 ? 1 : 0);
    laplace_tail.push_back(random.laplace(2) < -2 ? 1 : 0);
    stays.push_back(random.permutation(3)[2] == 2 ? 1 : 0);
  }
  for (const auto& [draws, chance] :
       {std::pair{normal_tail, 0.158655}, {laplace_tail, std::exp(-1) / 2}, {stays, 1.0 / 3}}) {
    EXPECT_NEAR(mean(draws), chance, tolerance_of_share(chance, count));
  }
}

TEST(Random, OnlyASecureStreamAndItsForksAreUnrepeatable) {
  EXPECT_EQ(host::seeded_stream("a").fork().bits(), host::seeded_stream("a").fork().bits());
  EXPECT_NE(host::seeded_stream("a").bits(), host::seeded_stream("b").bits());
  EXPECT_NE(host::secure_stream().bits(), host::secure_stream().bits());
  EXPECT_TRUE(host::secure_stream().fork().secure());
}

TEST(Digest, IsBlake2b) { EXPECT_EQ(host::digest("abc"), "cf4ab791c62b8d2b2109c90275287816"); }

}  // namespace
}  // namespace leaklab::test
