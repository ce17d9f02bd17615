// What a saved fit remembers of the checks before its release.
#pragma once

#include "release/table_sketch.hpp"
#include "stages/judge.hpp"

namespace leaklab::host {

// The rows that a fit did not see cannot be told later from the table alone.
struct FitRecord {
  TableSketch table;
  std::string trial;  // a digest of the table, of a seeded release of it, and of the judges
  Findings findings;
};

}  // namespace leaklab::host
