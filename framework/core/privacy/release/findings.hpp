// What the checks before a release found, and what a saved fit remembers of them.
#pragma once

#include "release/table_sketch.hpp"
#include "stages/judge.hpp"

namespace leaklab::host {

struct Findings {
  std::vector<Check> checks;  // of leakage: on the rows that the fit did not see, then on all
  std::string unchecked;      // why there are none
  std::optional<Estimate> distortion;
  bool unseen_at_the_fit = false;  // the unseen rows are those of the saved fit's own table
};

// The rows that a fit did not see cannot be told later from the table alone.
struct FitRecord {
  TableSketch table;
  std::string trial;  // a digest of the table, of a seeded release of it, and of the judges
  Findings findings;
};

}  // namespace leaklab::host
