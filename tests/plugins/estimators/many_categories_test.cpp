// The shortcuts that keep a release of very many categories near linear, against plain sums.
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "support/fitted.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

// I(A;Y) from counts[a][x], by the definition.
double information_after_response(const Counts& counts, double epsilon) {
  const std::size_t levels = counts[0].size();
  const double other = 1 / (std::exp(epsilon) + static_cast<double>(levels) - 1);
  std::vector<std::vector<double>> joint(counts.size(), std::vector<double>(levels));
  std::vector<double> of_subject(counts.size());
  std::vector<double> of_answer(levels);
  double total = 0;
  for (std::size_t a = 0; a < counts.size(); ++a) {
    for (std::size_t x = 0; x < levels; ++x) {
      for (std::size_t y = 0; counts[a][x] > 0 && y < levels; ++y) {
        const double mass = counts[a][x] * other * (x == y ? std::exp(epsilon) : 1);
        for (double* sum : {&joint[a][y], &of_subject[a], &of_answer[y], &total}) *sum += mass;
      }
    }
  }
  double nats = 0;
  for (std::size_t a = 0; a < counts.size(); ++a) {
    for (std::size_t y = 0; y < levels; ++y) {
      if (joint[a][y] == 0) continue;
      nats += joint[a][y] / total * std::log(joint[a][y] * total / of_subject[a] / of_answer[y]);
    }
  }
  return nats;
}

TEST(ManyCategories, BracketOfRandomizedResponseMatchesTheSumOverAllPairs) {
  for (const std::size_t levels : {200, 400}) {  // on each side of the switch to the linear sum
    Lab lab;
    Counts of_secret(3, std::vector<int>(levels));
    Counts of_data(levels, std::vector<int>(levels));
    for (std::size_t x = 0; x < levels; ++x) {
      for (auto& row : of_secret) {
        row[x] = x + 1 == levels ? 1 : static_cast<int>(lab.random().below(3));
        of_data[x][x] += row[x];
      }
    }
    const Sample table = table_of(of_secret);
    std::vector<std::string> backwards = table.data[0].levels();
    std::ranges::reverse(backwards);
    for (const double epsilon : {0.5, 6.0, 40.0}) {
      const Mechanism response =
          lab.mechanism("randomized_response",
                        {{"epsilon", epsilon}, {"categories", Value::table({{"x", backwards}})}});
      response.prepare(table.data, lab.context());
      EXPECT_NEAR(bracket_of(lab, response, table, Quantity::leakage).value,
                  information_after_response(of_secret, epsilon), 1e-9);
      EXPECT_NEAR(bracket_of(lab, response, table, Quantity::utility).value,
                  information_after_response(of_data, epsilon), 1e-9);
    }
  }
}

TEST(ManyCategories, UtilityIsSummedWhereItsOutcomesAreTooManyToKeep) {
  constexpr std::size_t count = 2100;
  std::vector scores(count, std::vector<double>(count));
  for (std::size_t i = 0; i < count; ++i) scores[i][i] = 12;
  const Sample table{categories(std::vector<double>(count)), numbers(scores), {}};
  Lab lab;
  const Mechanism choice = lab.mechanism("exponential");
  choice.prepare(table.data, lab.context());
  const Estimate found = bracket_of(lab, choice, table, Quantity::utility);
  // H(Y) - H(Y|X), where a row's own column weighs e^6 and each other 1.
  const double total = std::exp(6) + count - 1;
  EXPECT_NEAR(found.value, std::log(count / total) + (6 * std::exp(6) / total), 1e-8);
  EXPECT_EQ(found.evidence.kind, Evidence::Kind::exact);
}

TEST(ManyCategories, BracketOfRandomizedResponseIsExactWhereNoPlainSumIsAfforded) {
  constexpr double levels = 20000;
  Lab lab;
  const Sample table = table_of({std::vector(20000, 1)});
  const Mechanism response =
      lab.mechanism("randomized_response", {{"epsilon", std::log(levels - 1)}});
  response.prepare(table.data, lab.context());
  const Estimate found = bracket_of(lab, response, table, Quantity::utility);
  // Half of the answers are true: H(Y) - H(Y|X).
  EXPECT_NEAR(found.value, std::log(levels) - std::log(2) - std::log(levels - 1) / 2, 1e-9);
  EXPECT_LT(found.high - found.low, 1e-9);
}

TEST(ManyCategories, RandomizedResponseDrawsFollowTheLaw) {
  constexpr std::size_t rows = 100000;
  Lab lab;
  const Frame data = categories(std::vector(rows, 99.0));
  for (const double odds : {1.0 + 1e-15, 3.0, 1000.0, 1e300}) {
    const Mechanism response = lab.mechanism("randomized_response", {{"epsilon", std::log(odds)}});
    response.prepare(data, lab.context());
    const auto answers = values_of(response.apply(data, lab.context())[0]);
    for (const int code : {0, 98, 99}) {
      const double share = (code == 99 ? odds : 1) / (odds + 99);
      EXPECT_NEAR(static_cast<double>(std::ranges::count(answers, code)) / rows, share,
                  tolerance_of_share(share, rows));
    }
  }
}

// The categories that a label such as "a|b" or "not c" names.
std::set<std::string> named_by(std::string label, const std::vector<std::string>& all) {
  const bool negated = label.starts_with("not ");
  label = "|" + label.substr(negated ? 4 : 0) + "|";
  std::set<std::string> named;
  for (const std::string& level : all) {
    if ((label.find("|" + level + "|") != std::string::npos) != negated) named.insert(level);
  }
  return named;
}

TEST(ManyCategories, ALabelNamesJustTheCategoriesThatAreReleasedAsIt) {
  Lab lab;
  std::size_t negated = 0;
  for (const int levels : {12, 40, 300}) {
    // Few common categories, many rare ones, and some that the fit never sees.
    std::vector<double> codes(600);
    for (double& code : codes) code = std::floor(levels * std::pow(lab.random().uniform(), 4));
    codes.back() = levels + 5;
    const Sample table{categories(codes, "s"), categories(codes), {}};
    std::vector<double> each(levels + 6);
    std::iota(each.begin(), each.end(), 0.0);
    const std::vector<std::string> all = table.data[0].levels();
    for (const int k : {2, 30, 200}) {
      const Frame release =
          fitted(lab, "generalize", {{"k", k}}, table).apply(categories(each), lab.context());
      std::map<std::string, std::set<std::string>> behind;
      for (std::size_t code = 0; code < all.size(); ++code) {
        behind[release[0].level(release[0].code(code))].insert(all[code]);
      }
      for (const auto& [label, members] : behind) {
        negated += label.starts_with("not ") ? 1 : 0;
        if (label == "*") {
          EXPECT_GT(members.size(), 32U);
        } else {
          EXPECT_EQ(named_by(label, all), members) << label;
        }
      }
    }
  }
  EXPECT_GT(negated, 0U);
}

}  // namespace
}  // namespace leaklab::test
