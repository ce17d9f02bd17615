// Checks shared by the mechanisms that are fitted to categories.
#pragma once

#include <gtest/gtest.h>

#include "support/lab.hpp"
#include "support/population.hpp"

namespace leaklab::test {

using Counts = std::vector<std::vector<int>>;

// A table with counts[s][x] rows of each secret and value.
inline Sample table_of(const Counts& counts) {
  std::vector<double> secret;
  std::vector<double> data;
  for (std::size_t s = 0; s < counts.size(); ++s) {
    for (std::size_t x = 0; x < counts[s].size(); ++x) {
      secret.insert(secret.end(), counts[s][x], static_cast<double>(s));
      data.insert(data.end(), counts[s][x], static_cast<double>(x));
    }
  }
  return {categories(secret, "s"), categories(data, "x"), {}};
}

inline Mechanism fitted(Lab& lab, const std::string& name, const Settings& settings,
                        const Sample& rows) {
  Mechanism mechanism = lab.mechanism(name, settings);
  mechanism.prepare(rows.data, lab.context());
  mechanism.fit(rows.secret, rows.data, {}, lab.context());
  return mechanism;
}

// Under the law of these rows.
inline Estimate bracket_of(Lab& lab, const Mechanism& mechanism, const Sample& rows,
                           Quantity quantity) {
  const Frame release = mechanism.apply(rows.data, lab.context());
  const Source source = whole_population(rows.data.rows());
  return lab.estimator("bracket").estimate({rows.secret, rows.data, release, {}, source, mechanism},
                                           quantity, lab.context());
}

// A random half of the rows, and the rest.
inline std::pair<Sample, Sample> halves(Lab& lab, FrameView secret, FrameView data) {
  const auto order = lab.random().permutation(data.rows());
  const auto part = [&](std::span<const std::size_t> rows) {
    return Sample{take_rows(secret, rows), take_rows(data, rows), {}};
  };
  return {part(std::span(order).first(order.size() / 2)),
          part(std::span(order).subspan(order.size() / 2))};
}

// A loaded fit has the same density, and a truncated one is refused.
inline void expect_state_survives(Lab& lab, const std::string& name, const Mechanism& original,
                                  FrameView data) {
  const std::string saved = original.save(lab.context());
  const Mechanism loaded = lab.mechanism(name);
  for (std::size_t size = 0; size < saved.size(); size += 1 + saved.size() / 50) {
    EXPECT_THROW(loaded.load(saved.substr(0, size), lab.context()), BadInput);
  }
  loaded.load(saved, lab.context());
  const Frame release = loaded.apply(data, lab.context());
  std::vector<double> before(data.rows() * data.rows());
  std::vector<double> after(before.size());
  original.log_density(data, release, before, lab.context());
  loaded.log_density(data, release, after, lab.context());
  EXPECT_EQ(before, after);
  for (std::size_t row = 0; row < data.rows(); ++row) {
    EXPECT_TRUE(std::isfinite(before[row * (data.rows() + 1)]));
  }
  EXPECT_THROW(loaded.apply(numbers({{1.0}}, "other"), lab.context()), BadInput);
}

}  // namespace leaklab::test
