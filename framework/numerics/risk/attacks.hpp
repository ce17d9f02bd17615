// The three risks that European regulators name for anonymised data, after the attacks of Giomi et
// al. 2023 (Anonymeter). Each function throws Skipped where its attack does not apply.
#pragma once

#include "risk/excess.hpp"

namespace leaklab::risk {

struct Options {
  double confidence = 0.95;
  std::vector<std::string> secret{};  // by default each column in turn
  std::vector<std::string> known{};   // by default all but the secret
  std::size_t max_rows = 10000;       // of members, and of the control, that are looked up
  double tolerance = 0.1;  // a number is guessed if it is within so many standard deviations
};

// With fewer rows on a side, no attack could be told from chance.
inline constexpr std::size_t fewest_rows = 10;

// A description that fits one released row fits one person too, and no other. It gives one exact
// value, or some columns with numbers in bands. People are members and control together, so their
// sizes need no correction.
Finding singling_out(const Lineup& lineup, const Options& options, Context& context);

// Two parts of a person's row, from two sources, lead to one released row and so to each other. The
// parts are the known columns and the secret or the rest; with neither named, random halves.
Finding linkability(const Lineup& lineup, const Options& options, Context& context);

// The released row that is nearest in the known columns has the person's secret. A secret that is
// not released is guessed from the other people who are most like that row.
Finding inference(const Lineup& lineup, const Options& options, Context& context);

// Those of `from` that are released, but for `without`.
Places released_among(const Lineup& lineup, Places from, const Places& without = {});

}  // namespace leaklab::risk
