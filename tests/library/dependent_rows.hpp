// What the tests of dependent rows share.
#pragma once

#include <cmath>
#include <set>

#include "library/people.hpp"
#include "support/statistics.hpp"

namespace leaklab::test {

using Numbers = std::vector<double>;

inline double normal_nats(double correlation) {
  return -0.5 * std::log1p(-correlation * correlation);
}

inline bool says(const std::vector<std::string>& texts, std::string_view part) {
  return std::ranges::any_of(texts, [&](const std::string& text) { return contains(text, part); });
}

// An estimator and a mechanism that know nothing of blocks, and note whose rows they are given.
struct Witness {
  static constexpr auto name = "witness";
  static constexpr auto summary = "For tests";
  static inline std::vector<std::multiset<double>> seen;

  static void note(FrameView rows) {
    seen.emplace_back(rows[0].values().begin(), rows[0].values().end());
  }

  static Estimate estimate(FrameView a, FrameView /*b*/, Context& /*context*/) {
    note(a);
    return {1, 0.5, 1.5, Interval::bound};
  }
  static void fit(FrameView /*secret*/, FrameView data, FrameView /*target*/,
                  Context& /*context*/) {
    note(data);
  }
  static void apply(FrameView data, const FrameBuilder& release, Context& /*context*/) {
    release.copy(data);
  }
  static void measure(const Cell& cell, Context& context) {
    note(cell.data);
    context.metric({"one", 1, "", 0.5, 1.5, Interval::sampling});
  }
};

class DependentRows : public testing::Test {
 protected:
  DependentRows() {
    Witness::seen.clear();
    for (const Kind kind : {Kind::estimator, Kind::mechanism, Kind::measure})
      session.add_plugin<Witness>(kind);
  }

  Numbers series(std::size_t rows, double memory) {
    Numbers values{random.normal()};
    while (values.size() < rows) {
      values.push_back((memory * values.back()) +
                       (std::sqrt(1 - (memory * memory)) * random.normal()));
    }
    return values;
  }

  // The person of each row, with 1 to 2 `size` - 1 rows each.
  Numbers persons(std::size_t count, std::size_t size) {
    Numbers person;
    for (std::size_t one = 0; one < count; ++one) {
      person.insert(person.end(), 1 + random.below((2 * size) - 1), static_cast<double>(one));
    }
    return person;
  }

  Numbers visits(const Numbers& person, double shared) {
    const Numbers own = series(person.size(), 0);
    Numbers values;
    for (const double one : person) {
      values.push_back((std::sqrt(shared) * own[static_cast<std::size_t>(one)]) +
                       (std::sqrt(1 - shared) * random.normal()));
    }
    return values;
  }

  static Numbers mixed(const Numbers& first, Numbers other, double correlation) {
    for (std::size_t row = 0; row < other.size(); ++row) {
      other[row] =
          (correlation * first[row]) + (std::sqrt(1 - (correlation * correlation)) * other[row]);
    }
    return other;
  }

  static std::vector<std::string> signs(const Numbers& values) {
    std::vector<std::string> labels;
    labels.reserve(values.size());
    for (const double value : values) labels.emplace_back(value < 0 ? "low" : "high");
    return labels;
  }

  static Numbers times(std::size_t rows) {
    Numbers values(rows);
    std::iota(values.begin(), values.end(), 0.0);
    return values;
  }

  // b follows the a of two rows before, and its own past; its news has correlation 0.6 with that a.
  Data coupled(std::size_t rows) {
    const Numbers a = series(rows, 0);
    Numbers b = series(rows, 0);
    for (std::size_t t = 2; t < rows; ++t)
      b[t] = (0.5 * b[t - 1]) + (0.6 * a[t - 2]) + (0.8 * b[t]);
    return Data().add("a", a).add("b", b);
  }

  Estimates::Finding ask(EstimateRequest request) const {
    request.a = {"a"};
    request.b = {"b"};
    return session.estimate(request).findings.at(0);
  }

  // A test at 20% needs few shuffles, and few trials to show a wrong level.
  template <class Draw>
  void expect_level(const Draw& draw) {
    constexpr std::size_t trials = 150;
    Numbers rejected;
    for (std::size_t trial = 0; trial < trials; ++trial) {
      EstimateRequest request = draw();
      request.estimator = "gaussian";
      request.settings = {{"interval", false}};
      request.permutations = 4;
      request.seed = trial;
      rejected.push_back(ask(request).p_value <= 0.2 ? 1 : 0);
    }
    EXPECT_NEAR(mean(rejected), 0.2, tolerance_of_share(0.2, trials));
  }

  static SpecInput spec(const Data& table, const std::string& keys, const std::string& rest) {
    return {
        .text = "source = { use = 'table', path = 'rows', secret = ['s'], " + keys + " }\n" + rest,
        .tables = {{"rows", table}}};
  }

  Random random{5};
  Session session;
};

}  // namespace leaklab::test
