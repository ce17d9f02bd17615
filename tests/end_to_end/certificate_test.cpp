#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "certificate/certificate.hpp"
#include "end_to_end/examples.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {
namespace {

namespace fs = std::filesystem;

double bit_entropy(double p) { return -(p * std::log(p)) - ((1 - p) * std::log1p(-p)); }

// Of a fair bit that is told wrongly so often.
double leakage_of_flips(double flips) { return std::numbers::ln2 - bit_entropy(flips); }

TEST(CertificateBounds, GrowWithOwnLeakageAndFallWithRows) {
  for (const double rarest : {0.5, 0.05, 0.002}) {
    double with_fewer_rows = 1;
    for (const double rows : {1e3, 1e4, 1e6, 1e9}) {
      const std::vector counts{rows * rarest, rows * (1 - rarest)};
      const certificate::Bounds bounds({counts});
      const double bound = bounds.leakage(0.01);
      EXPECT_GT(bound, 0.01);
      EXPECT_LT(bound, with_fewer_rows);
      EXPECT_GT(bounds.leakage(0.011), bound);
      EXPECT_NEAR(bounds.own_within(bound), 0.01, 1e-9);
      EXPECT_LT(bounds.own_within(bounds.leakage(0) / 2), 0);
      with_fewer_rows = bound;
    }
    EXPECT_LT(with_fewer_rows, 0.0101);
  }
}

// No row shows a class of 1 in 1,000 in 37% of samples of 1,000, and it may be given away.
TEST(CertificateBounds, LeaveRoomForAClassThatNoRowHas) {
  const std::vector counts{500.0, 500.0};
  const certificate::Bounds bounds({counts, 3});
  EXPECT_GT(bounds.leakage(0), bit_entropy(0.001));
  EXPECT_LT(bounds.leakage(0), 0.2);
  EXPECT_EQ(bounds.gap(std::vector{0.0, 0.0}), 1);
}

class Certificates : public testing::Test {
 protected:
  std::vector<double> values(const std::string& metric) const {
    return column_of(where(folder_.exported("out.h5"), "metric", metric), "value");
  }

  Outcome release(const std::string& spec, std::vector<std::string> more = {}) const {
    folder_.write("spec.toml", spec);
    more.insert(more.begin(), {"release", "spec.toml", "--out", "out.csv"});
    return folder_.leaklab(more);
  }

  static double certified(const Outcome& outcome, const std::string& field) {
    return number_after(outcome.out.substr(outcome.out.find("\"certificate\"")),
                        "\"" + field + "\": ");
  }

  const Workspace folder_;
};

// At a confidence of a half, failures are common enough to be counted.
TEST_F(Certificates, FailNoMoreOftenThanStated) {
  constexpr std::size_t draws = 200;
  struct Law {
    std::string joint;
    double leakage;
    double gap;
  };
  const double of_rare =
      bit_entropy(0.065) - (0.98 * bit_entropy(0.05 / 0.98)) - (0.02 * bit_entropy(0.25));
  for (const Law& law : {Law{"[[0.3, 0.2], [0.2, 0.3]]", leakage_of_flips(0.4), 0.2},
                         Law{"[[0.93, 0.05], [0.005, 0.015]]", of_rare, 0.75 - (0.05 / 0.98)}}) {
    ASSERT_TRUE(ended(
        run_spec(folder_, fmt::format("samples = 4000\nrepeats = {}\n[source]\nuse = 'discrete'\n"
                                      "joint = {}\n[estimator]\nuse = 'bracket'\n"
                                      "certificate = true\nconfidence = 0.5\n",
                                      draws, law.joint)),
        0));
    const auto leakages = values("leakage.certified");
    const auto gaps = values("leakage.certified_gap");
    ASSERT_EQ(leakages.size(), draws);
    double failures = 0;
    for (std::size_t i = 0; i < draws; ++i) {
      failures += leakages[i] < law.leakage || gaps[i] < law.gap ? 1 : 0;
    }
    EXPECT_LT(failures / draws, 0.5) << law.joint;
    EXPECT_LT(mean(leakages), 2 * law.leakage) << law.joint;
  }
}

// A bit of ±1 under normal noise of 4 has a gap of 2 Φ(1/4) - 1, and leaks 0.030311 by quadrature.
TEST_F(Certificates, CoverNoiseThatHasToBeDrawn) {
  ASSERT_TRUE(ended(run_spec(folder_,
                             "samples = 8000\n[source]\nuse = 'discrete'\n"
                             "joint = [[0.5, 0], [0, 0.5]]\nvalues = [-1, 1]\n[mechanism]\n"
                             "use = 'gaussian'\nsigma = 4\n[estimator]\nuse = 'bracket'\n"
                             "certificate = true\n"),
                    0));
  const double gap = std::erf(0.25 / std::numbers::sqrt2);
  EXPECT_GT(values("leakage.certified").at(0), 0.030311);
  EXPECT_LT(values("leakage.certified").at(0), 0.045);
  EXPECT_GT(values("leakage.certified_gap").at(0), gap);
  EXPECT_LT(values("leakage.certified_gap").at(0), gap + 0.05);
}

const std::string tuned_response = people_source("['job']") +
                                   "[mechanism]\nuse = 'randomized_response'\ntune = { parameter = "
                                   "'epsilon', max_leakage = 0.05 }\n";

TEST_F(Certificates, BindTuningAndHoldForThePopulation) {
  folder_.write("people.csv", people_csv(6000));
  const Outcome outcome = release(tuned_response, {"--certify", "--json"});
  ASSERT_TRUE(ended(outcome, 0, {R"("law": "population")", R"("certified": true)"}));
  const double kept = 1 / (1 + std::exp(-number_after(outcome.out, "\"epsilon\": ")));
  const double flips = (0.2 * kept) + (0.8 * (1 - kept));
  EXPECT_LE(certified(outcome, "leakage"), 0.05);
  EXPECT_GT(certified(outcome, "leakage"), leakage_of_flips(flips));
  EXPECT_GT(certified(outcome, "gap"), 1 - (2 * flips));
  EXPECT_GT(certified(outcome, "guess"), 0.5 - flips);
  EXPECT_EQ(certified(outcome, "confidence"), 0.95);
  EXPECT_EQ(certified(outcome, "rows"), 3000);
  EXPECT_TRUE(ended(release(tuned_response, {"--certify"}), 0,
                    {"met, at 95% confidence (finite-sample), for the population",
                     "no attacker guesses group right", "independent draws"}));
}

TEST_F(Certificates, BindTuningInARunUnderTheKeyCertify) {
  folder_.write("people.csv", people_csv(6000));
  ASSERT_TRUE(ended(
      run_spec(folder_, tuned_response + "certify = true\n[estimator]\nuse = 'bracket'\n"), 0));
  const Row row = where(folder_.exported("out.h5"), "metric", "leakage.certified").at(0);
  EXPECT_EQ(row.at("law"), "population");
  EXPECT_EQ(row.at("tuning.verdict"), "met");
  EXPECT_EQ(row.at("tuning.law"), "population");
  EXPECT_LE(std::stod(row.at("tuning.high")), 0.05);
}

TEST_F(Certificates, LowerTheAimOfAFitAndTravelWithIt) {
  folder_.write("people.csv", people_csv(6000));
  const std::string spec =
      people_source("['job']") + "[mechanism]\nuse = 'optimal_funnel'\nmax_leakage = 0.05\n";
  const Outcome made = release(spec, {"--certify", "--json", "--save-fit", "a.fit"});
  ASSERT_TRUE(ended(made, 0));
  EXPECT_LE(certified(made, "leakage"), 0.05);
  folder_.write("people.csv", people_csv(5000, 2));
  const Outcome again = release(spec, {"--certify", "--json", "--load-fit", "a.fit"});
  ASSERT_TRUE(ended(again, 0, {R"("from_saved_fit": true)"}));
  EXPECT_EQ(certified(again, "leakage"), certified(made, "leakage"));
  const Outcome applied = folder_.leaklab({"apply", "a.fit", "people.csv", "--out", "new.csv"});
  ASSERT_TRUE(ended(applied, 0, {"3000 rows of the saved fit's table", "that same population"}));
  const double shown = number_after(applied.out, "about group: at most ");
  EXPECT_GE(shown, certified(made, "leakage"));
  EXPECT_LT(shown, certified(made, "leakage") + 1e-4);
}

TEST_F(Certificates, RefuseWhatTheTableAloneWouldPass) {
  folder_.write("people.csv", people_csv(1000));
  const std::string spec =
      people_source("['job']") + "[mechanism]\nuse = 'randomized_response'\nepsilon = 0.7\n";
  EXPECT_TRUE(ended(release(spec, {"--max-leakage", "0.04", "--certify", "--json"}), 1,
                    {"cannot be certified", R"("released": false)"}));
  EXPECT_TRUE(ended(release(tuned_response, {"--max-leakage", "0.001", "--certify"}), 1,
                    {"even if nothing leaks"}));
  EXPECT_TRUE(ended(release(spec, {"--certify"}), 2, {"needs a budget"}));
  EXPECT_FALSE(fs::exists(folder_.path("out.csv")));
  EXPECT_TRUE(ended(release(spec, {"--max-leakage", "0.04"}), 0, {"was not held to it"}));
}

TEST_F(Certificates, SayWhyTheyDoNotApply) {
  folder_.write("people.csv", people_csv(600));
  const std::string response = "[mechanism]\nuse = 'randomized_response'\n";
  const std::string of_height =
      "[source]\nuse = 'table'\npath = 'people.csv'\nsecret = ['height']\ndata = ['job']\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {people_source("['job']") + "serial = true\n" + response, "not independent"},
      {of_height + "secret_bins = 3\n" + response, "bins were cut on these very rows"},
      {of_height + response, "is continuous"}};
  for (const auto& [spec, reason] : cases) {
    EXPECT_TRUE(ended(release(spec, {"--json"}), 0, {R"("certificate": null)", reason}));
    EXPECT_TRUE(ended(release(spec, {"--certify", "--max-leakage", "9"}), 1, {reason}));
  }
}

TEST_F(Certificates, NeedRowsThatGaveTheMechanismNoScale) {
  folder_.write("people.csv", people_csv(600));
  const std::string spec =
      people_source("['height']") + "[mechanism]\nuse = 'laplace'\nrelative = true\n";
  EXPECT_TRUE(
      ended(release(spec, {"--save-fit", "a.fit"}), 0, {"none: the mechanism took a scale"}));
  EXPECT_TRUE(ended(folder_.leaklab({"apply", "a.fit", "people.csv", "--out", "new.csv"}), 0,
                    {"none: the mechanism took a scale"}));
  EXPECT_TRUE(
      ended(release(spec, {"--certify", "--max-leakage", "0.3"}), 0, {"rests on 300 rows"}));
  ASSERT_TRUE(ended(run_spec(folder_, spec + "[estimator]\nuse = 'bracket'\neffort = 0.05\n"), 0));
  EXPECT_TRUE(values("leakage.certified").empty());
}

}  // namespace
}  // namespace leaklab::test
