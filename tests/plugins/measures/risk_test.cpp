// The measures membership, singling_out, linkability and inference, and their numerics.
#include <gtest/gtest.h>

#include "risk/attacks.hpp"
#include "risk/control.hpp"
#include "risk/membership.hpp"
#include "risk/ranges.hpp"
#include "support/lab.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

using Rows = std::vector<std::vector<double>>;  // by column

constexpr std::array measures{"membership", "singling_out", "linkability", "inference"};

// Columns that share a factor. With `coarse`, each has three values or so.
Rows people(std::size_t count, std::size_t width, Random& random, bool coarse = false) {
  Rows rows(width, std::vector<double>(count));
  for (std::size_t row = 0; row < count; ++row) {
    const double factor = random.normal();
    for (auto& column : rows) {
      column[row] = (0.5 * factor) + random.normal();
      if (coarse) column[row] = std::round(column[row] / 2);
    }
  }
  return rows;
}

Rows with_copies(Rows fresh, const Rows& members, std::size_t copies, Random& random) {
  for (std::size_t i = 0; i < fresh.size(); ++i) {
    for (std::size_t row = 0; row < copies; ++row)
      fresh[i][row] = members[i][row] + (0.02 * random.normal());
  }
  return fresh;
}

TEST(Excess, HypergeometricTailsAreSumsOfCounts) {
  // Of the C(10, 4) = 210 draws from 3 marked and 7 other balls, 35, 105, 63 and 7 hold 0 to 3.
  EXPECT_NEAR(risk::hypergeometric_cdf(0, 4, 3, 10), 35.0 / 210, 1e-13);
  EXPECT_NEAR(risk::hypergeometric_cdf(1, 4, 3, 10), 140.0 / 210, 1e-13);
  EXPECT_NEAR(risk::hypergeometric_cdf(2, 4, 3, 10), 203.0 / 210, 1e-13);
  EXPECT_EQ(risk::hypergeometric_cdf(3, 4, 3, 10), 1);
  EXPECT_EQ(risk::hypergeometric_cdf(1, 9, 3, 10), 0);
  // An odd draw from equally many of each kind is symmetric about its middle.
  EXPECT_NEAR(risk::hypergeometric_cdf(25000, 50001, 100000, 200000), 0.5, 1e-8);
}

TEST(Excess, AnUnhitControlAllowsAsManyHitsAsCoinsWould) {
  // With equal sides, each further hit halves the chance that none fell on the control.
  EXPECT_EQ(risk::most_hits_by_chance(100000, {0, 100000}, 0.01), 6U);
  EXPECT_EQ(risk::most_hits_by_chance(50, {50, 50}, 0.01), 50U);
}

TEST(Excess, TheIntervalHoldsTheShareOfExposedMembers) {
  constexpr std::size_t trials = 1000;
  Random random(1);
  for (const double by_chance : {0.002, 0.5}) {
    std::size_t failures = 0;
    for (std::size_t trial = 0; trial < trials; ++trial) {
      risk::Attempt attempt{"any", {0, 400}, {0, 150}};
      double exposed = 0;
      double spared = 0;
      for (std::size_t i = 0; i < 150; ++i) attempt.control.hit += random.uniform() < by_chance;
      for (std::size_t i = 0; i < 400; ++i) {
        const bool anyway = random.uniform() < by_chance;
        attempt.members.hit += anyway || i < 80;
        exposed += !anyway && i < 80;
        spared += !anyway;
      }
      const Estimate found = risk::conclude({attempt}, 0.8).risk;
      failures += found.low > (exposed / spared) + 1e-12 || found.high < (exposed / spared) - 1e-12;
    }
    EXPECT_LE(static_cast<double>(failures) / trials, 0.2 + tolerance_of_share(0.2, trials));
  }
}

TEST(Lookalikes, MatchBruteForceWithGapsAndTies) {
  Lab lab;
  const auto table = [&](std::size_t count) {
    Rows rows = people(count, 4, lab.random());
    for (double& value : rows[0]) value = std::round(value);
    for (double& value : rows[1]) value = value > 1 ? unknown : value;
    return numbers(rows);
  };
  const risk::Lineup lineup(table(200), {}, table(1200), lab.random());
  const auto released = risk::every_released_row(lineup);
  const risk::Matches found = risk::Lookalikes(lineup, lineup.released_fields(), released)
                                  .nearest(risk::every_person(lineup), 3, lab.context());
  for (std::size_t person = 0; person < lineup.people(); ++person) {
    std::vector<double> distances;
    distances.reserve(released.size());
    for (const auto row : released) {
      double& sum = distances.emplace_back();
      for (const risk::Field& field : lineup.fields())
        sum += std::min(std::abs(field.placed[row] - field.placed[person]), 1.0F);
    }
    std::ranges::sort(distances);
    for (std::size_t k = 0; k < 3; ++k)
      EXPECT_NEAR(found.of(person)[k].distance, distances[k], 1e-5);
  }
}

TEST(Membership, FindsTwoPercentOfJitteredCopiesAndGrowsWithTheirShare) {
  constexpr std::size_t count = 2000;
  Lab lab;
  const Rows members = people(count, 8, lab.random());
  const Frame control = numbers(people(count, 8, lab.random()));
  double last_low = 0;
  for (const std::size_t copies : {40, 200, 1000}) {
    const Rows release = with_copies(people(count, 8, lab.random()), members, copies, lab.random());
    const risk::Lineup lineup(numbers(members), control, numbers(release), lab.random());
    const risk::Membership attacks(lineup, lab.context());
    const risk::Finding found = attacks.finding(0.9999);
    const double share = static_cast<double>(copies) / count;
    EXPECT_GT(found.risk.low, last_low);
    EXPECT_LE(found.risk.low, share);
    EXPECT_GE(found.risk.high, share);
    last_low = found.risk.low;
    for (const risk::Exposed& one : attacks.most_exposed(10, found)) {
      EXPECT_LT(one.row, copies);
      EXPECT_EQ(one.released_row, one.row);
    }
  }
}

TEST(Risks, AccuseAnIndependentSampleNoMoreOftenThanAllowed) {
  constexpr std::size_t trials = 150;
  const risk::Options options{.confidence = 0.8};
  Lab lab;
  for (const bool coarse : {false, true}) {
    std::array<double, 5> accused{};
    for (std::size_t trial = 0; trial < trials; ++trial) {
      const auto draw = [&](std::size_t count) {
        return numbers(people(count, 4, lab.random(), coarse));
      };
      const Frame members = draw(200);
      const Frame control = draw(60);
      const risk::Lineup lineup(members, control, draw(300), lab.random());
      accused[0] += risk::Membership(lineup, lab.context()).finding(0.8).risk.low > 0;
      accused[1] += risk::singling_out(lineup, options, lab.context()).risk.low > 0;
      accused[2] += risk::linkability(lineup, options, lab.context()).risk.low > 0;
      accused[3] += risk::inference(lineup, options, lab.context()).risk.low > 0;
      accused[4] += !risk::doubts_of_control(lineup).empty();
    }
    for (std::size_t i = 0; i < 4; ++i)
      EXPECT_LE(accused[i] / trials, 0.1 + tolerance_of_share(0.1, trials)) << measures[i];
    EXPECT_LE(accused[4] / trials, 0.001 + tolerance_of_share(0.001, trials));
  }
}

// No released row is near a real one, since each column is shuffled by itself.
TEST(Membership, FindsValuesThatComeBackInOtherRows) {
  Lab lab;
  const Rows members = people(500, 6, lab.random());
  const Frame control = numbers(people(500, 6, lab.random()));
  Rows release = members;
  for (auto& column : release) lab.random().shuffle(column);
  const risk::Lineup lineup(numbers(members), control, numbers(release), lab.random());
  const risk::Membership attacks(lineup, lab.context());
  const risk::Finding found = attacks.finding(0.95);
  EXPECT_EQ(found.risk.low, 1);
  EXPECT_EQ(found.attempts[found.best].attack, "rare value");
  EXPECT_EQ(attacks.copies().exact, 0);
}

TEST(Membership, NamesTheOneRowWhoseCategoryLeaks) {
  Lab lab;
  const auto table = [&](std::optional<std::size_t> odd_row) {
    Frame made = numbers(people(1000, 5, lab.random()));
    std::vector<double> country(1000);
    if (odd_row) country[*odd_row] = 1;
    made.add("country", country, ColumnType::categorical, {"large", "tiny"});
    return made;
  };
  const Frame members = table(77);
  const Frame control = table({});
  const risk::Lineup lineup(members, control, table(5), lab.random());
  const risk::Membership attacks(lineup, lab.context());
  const auto exposed = attacks.most_exposed(3, attacks.finding(0.9999));
  const auto odd = std::ranges::find(exposed, "country", &risk::Exposed::column);
  ASSERT_NE(odd, exposed.end());
  EXPECT_EQ(odd->row, 77U);
  EXPECT_DOUBLE_EQ(odd->chance, 1.0 / 1001);
}

TEST(Membership, ExpectsAFreshSamplesCopiesWithNoControl) {
  constexpr std::size_t count = 4000;
  Lab lab;
  const Frame members = numbers(people(count, 4, lab.random()));
  const risk::Lineup lineup(members, {}, numbers(people(count, 4, lab.random())), lab.random());
  const risk::Copies copies = risk::Membership(lineup, lab.context()).copies();
  // Points that are locally uniform in four dimensions. Near rows come in pairs, which doubles the
  // variance.
  EXPECT_NEAR(copies.near, 1.0 / 82, tolerance_of_share(1.0 / 82, count));
  EXPECT_NEAR(copies.near_by_chance, 1.0 / 81, tolerance_of_share(1.0 / 81, count / 2));
}

TEST(Control, IsDoubtedIfItIsShiftedOrSharesRows) {
  Lab lab;
  const Rows members = people(1000, 3, lab.random());
  const auto doubts = [&](const Rows& control) {
    return risk::doubts_of_control(
        {numbers(members), numbers(control), numbers(members), lab.random()});
  };
  Rows shifted = people(1000, 3, lab.random());
  for (double& value : shifted[1]) value += 0.5;
  EXPECT_NE(doubts(shifted).at(0).find("in \"x2\" by"), std::string::npos);
  Rows shared = people(1000, 3, lab.random());
  for (std::size_t i = 0; i < 3; ++i) std::copy_n(members[i].begin(), 200, shared[i].begin());
  EXPECT_TRUE(doubts(shared).at(0).starts_with("200 rows of the control"));
}

TEST(Ranges, StandForTheirMiddles) {
  const auto middle = [](const char* label) { return risk::middle_of(label, &risk::plain_number); };
  for (const char* label : {"25", "20-30", "20 - 30", "20 to 30", "20..30", "[20, 30)", "(20,30]",
                            "25+", "<25", ">= 25", "≥25", "'-10 to 60", "-10-60"}) {
    EXPECT_EQ(middle(label), 25) << label;
  }
  EXPECT_EQ(middle("-30--20"), -25);
  for (const char* label : {"", "-", "old", "30-20", "[", "20 to"}) EXPECT_FALSE(middle(label));
}

TEST(RiskMeasures, FindEveryRowOfAnUnchangedTableAndNoneOfAFreshOne) {
  Lab lab(1, 2);
  const Frame data = numbers(people(600, 6, lab.random()));
  const Frame fresh = numbers(people(600, 6, lab.random()));
  for (const char* name : measures) {
    const Measure measure = lab.measure(name, {{"confidence", 0.9999}});
    measure.measure({.data = data, .release = data}, lab.context());
    EXPECT_EQ(lab.metric("risk").low, 1) << name;
    measure.measure({.data = data, .release = fresh}, lab.context());
    EXPECT_EQ(lab.metric("risk").low, 0) << name;
    EXPECT_EQ(lab.metric("risk").evidence.basis, Evidence::Basis::finite_sample);
  }
}

TEST(RiskMeasures, InferASecretThatIsNotReleasedFromAColumnThatIs) {
  Lab lab;
  const Rows rows = people(2000, 4, lab.random());
  std::vector<double> sign;
  for (const double value : rows[3]) sign.push_back(value > 0);
  const Frame data = numbers(rows);
  const Frame secret = categories(sign, "s");
  const std::vector<std::string> known{"x1", "x2", "x3"};
  lab.measure("inference", {{"secret", std::vector<std::string>{"s"}}, {"known", known}})
      .measure({.secret = secret, .data = data, .release = data}, lab.context());
  EXPECT_GT(lab.metric("risk").low, 0.5);
  EXPECT_NE(error_of<BadInput>([&] {
              lab.measure("inference", {{"known", std::vector<std::string>{"y"}}})
                  .measure({.data = data, .release = data}, lab.context());
            }).find("there is no column \"y\""),
            std::string::npos);
}

}  // namespace
}  // namespace leaklab::test
