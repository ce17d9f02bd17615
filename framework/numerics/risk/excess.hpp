// How much more often an attack hits members than it would have, had they not been in the table.
//
// Of n members, a are hit. Had they been outsiders, a₀ would have been, and the risk is
// (a - a₀) / (n - a₀), as in Giomi et al. 2023. Outsiders and control rows are exchangeable, so
// Fisher's exact test of a₀ against the control's hits, inverted, gives an interval for a₀ that
// holds for any number of rows.
#pragma once

#include <leaklab/output.hpp>

#include "risk/lineup.hpp"

namespace leaklab::risk {

struct Hits {
  std::size_t hit = 0;
  std::size_t tried = 0;

  double share() const {
    return tried == 0 ? unknown : static_cast<double>(hit) / static_cast<double>(tried);
  }
};

struct Attempt {
  std::string attack;
  Hits members{};
  Hits control{};
  double value = unknown;  // the three are set by `conclude`
  double low = unknown;
  double high = unknown;

  void count(const Lineup& lineup, std::size_t person, bool hit) {
    Hits& side = lineup.is_member(person) ? members : control;
    ++side.tried;
    side.hit += hit ? 1 : 0;
  }
};

// The risk from the best of several attacks. With no control it is unknown.
struct Finding {
  Estimate risk{};
  std::size_t best = 0;  // the attempt with the highest lower end; with no control, most hits
  std::vector<Attempt> attempts{};
};

// The chance that `drawn` of the balls, `marked` of which are, hold at most `most` marked ones.
double hypergeometric_cdf(std::size_t most, std::size_t drawn, std::size_t marked,
                          std::size_t balls);

// The most of so many outsiders that an attack would hit, but with the probability `error`.
std::size_t most_hits_by_chance(std::size_t outsiders, Hits control, double error);

// Each end fails at most half of 1 - `confidence`, however the best attempt was picked. Throws
// Skipped if no attempt had anyone to try.
Finding conclude(std::vector<Attempt> attempts, double confidence);

// Whether it hits so much of the control that hardly anyone is left to show a difference.
bool is_saturated(const Attempt& attempt);

// People from the highest score down. Equal scores keep the lineup's order, which is random.
std::vector<Row> ranked(std::span<const float> scores);

// The attack of accusing everyone ahead of a certain control row: of the first, and of those that
// leave 1/2, 1/8, 1/32, ... of the control accused.
std::vector<Attempt> attempts_at_thresholds(const std::string& attack, const Lineup& lineup,
                                            std::span<const Row> ranking);

// The share of members that are accused, against that of the control.
Curve trade_off(const Lineup& lineup, std::span<const Row> ranking);

}  // namespace leaklab::risk
