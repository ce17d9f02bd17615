// Whether a release tells who was in the table.
//
// Distance to the closest released row misses most of what leaks (Yao et al. 2025). So each
// distance is weighed against how crowded the person's surroundings are, and two attacks use no
// distance: one looks for a value that only this person has, and one for combinations of the
// person's values that the release has more often than the other people would explain.
#pragma once

#include "risk/excess.hpp"
#include "risk/lookalikes.hpp"

namespace leaklab::risk {

struct Exposed {
  std::size_t row = 0;  // among the members
  std::string attack;
  std::string column;            // whose rare value gives the row away
  std::size_t released_row = 0;  // the nearest
  double distance = 0;           // to that, as the mean over the columns
  double chance = unknown;       // that an outsider scores as high in that attack
};

// Shares of the members.
struct Copies {
  double exact = 0;  // equal to a released row
  double near = 0;   // over three times as near to a released row as to any other person
  // Of the control. With none, what the members' distances to each other lead one to expect.
  double exact_by_chance = 0;
  double near_by_chance = 0;
};

class Membership {
 public:
  Membership(const Lineup& lineup, Context& context);

  // These two need a control.
  Finding finding(double confidence) const;
  Curve trade_off_of(const Finding& found) const;

  // Those whom the attack that found a risk ranks highest. If none did, the closest copies and the
  // owners of rare values, in turn.
  std::vector<Exposed> most_exposed(std::size_t count, const Finding& found) const;
  Copies copies() const;

 private:
  struct Attack {
    std::string name;
    std::vector<float> scores;
    std::vector<Row> ranking;
  };

  void add(std::string name, std::vector<float> scores);
  std::vector<float> closeness(float slack) const;
  std::vector<float> rare_values();
  Exposed exposure(const Attack& attack, Row person) const;

  const Lineup& lineup_;
  Matches released_;
  Matches others_;  // the first stands for the person, at distance 0
  std::vector<std::size_t> rare_field_;
  std::vector<Attack> attacks_;
};

}  // namespace leaklab::risk
