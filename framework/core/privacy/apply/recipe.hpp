// What a saved fit holds in place of a spec, as one TOML table.
#pragma once

#include "release/release.hpp"
#include "release/saved_fit.hpp"

namespace leaklab::host {

struct Recipe {
  Entry mechanism;  // of its tuning, only which parameter and steps take the value
  Value reading;    // the source's `types`, `missing` and `na`
  std::vector<std::string> secret;
  std::vector<std::string> included_target;  // as the spec names it
  std::map<std::string, int> rounding;       // by released column, as at the fit's own release
  std::string unit;
  std::map<std::string, std::string> code;  // by the name of each step
};

// The hash of a step's plugin; none if it is bundled, since those keep their fits in every build.
std::string code_of(const Use& step, Catalog& catalog);

std::string recipe_of(const ReleasePlan& plan, const Release& made, Catalog& catalog);

// Why the fit has no certificate, as its own release said; "" if it did not.
std::string why_uncertified(const FitFile& file);

// Throws BadInput.
Recipe parse_recipe(const std::string& text);

}  // namespace leaklab::host
