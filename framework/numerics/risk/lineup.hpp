// The people on whom attacks are tried, and the released rows that an attacker holds.
//
// Members and control rows stand in one random order, and no attack asks who is which. So unless
// the release depends on the members, it fares alike on both, whatever the attack and the law.
#pragma once

#include <leaklab/context.hpp>
#include <string>
#include <vector>

#include "columns/groups.hpp"

namespace leaklab::risk {

using columns::Row;
using Places = std::vector<std::size_t>;  // of fields

struct Field {
  std::string name;
  bool categorical = false;
  bool released = false;       // or else it has only the people's rows
  std::vector<double> values;  // the people, then the released rows; NaN is a gap
  // Two values are min(|a - b|, 1) apart: 1 for two categories, for a value and a gap, and for
  // numbers that differ by two standard deviations.
  std::vector<float> placed;
};

class Lineup {
 public:
  // Columns are matched by name, and categories by label. A gap is a NaN, a mark or LEAKLAB_GAP.
  // `control` has no columns, or all of `members`. Throws Skipped if no column is released.
  Lineup(FrameView members, FrameView control, FrameView release, Random& random);

  std::size_t people() const { return origins_.size(); }
  std::size_t members() const { return members_; }
  std::size_t control() const { return people() - members_; }
  std::size_t released() const { return released_; }

  // In the order of their names, so that the order of a table's columns decides nothing.
  const std::vector<Field>& fields() const { return fields_; }
  const Places& released_fields() const { return released_fields_; }
  Places places_of(const std::vector<std::string>& names) const;  // throws BadInput
  std::vector<std::string> names_of(const Places& places) const;

  // Of people and released rows together: by exact value, or with numbers in narrow bands.
  columns::Groups values_of(std::size_t field) const;
  columns::Groups bands_of(std::size_t field) const;

  // These three are for keeping the score, and not for attacks.
  bool is_member(std::size_t person) const { return origins_[person] < members_; }
  std::size_t row_of_member(std::size_t person) const { return origins_[person]; }
  std::vector<Row> sample(std::size_t most_of_each) const;

 private:
  std::size_t members_;
  std::size_t released_;
  std::vector<std::size_t> origins_;  // among the members and then the control
  std::vector<Field> fields_;
  Places released_fields_;
};

// How many people and released rows each group has.
struct Census {
  Census(const columns::Groups& groups, std::size_t people_count);

  std::vector<Row> people;
  std::vector<Row> released;
};

}  // namespace leaklab::risk
