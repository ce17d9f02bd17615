// Applies a mechanism to a real table: fits it, verifies its budget, and draws the release.
#pragma once

#include "release/findings.hpp"
#include "stages/fit.hpp"

namespace leaklab::host {

// The estimator that judges a release, unless tuning has shown its budget met.
inline constexpr auto release_bound = "bracket";

struct ReleasePlan {
  const Spec& spec;
  const Entry& source;
  const Entry& mechanism;
  std::size_t samples = 0;  // with `repeat`, names the fit of a stored cell
  std::size_t repeat = 1;
  std::optional<double> max_leakage{};  // in nats, beside any budget in the spec
  std::optional<std::filesystem::path> load_fit{};
  bool save_fit = false;
  bool keep_order = false;
  bool of_stored_cell = false;
};

struct Budgets {
  std::optional<double> leakage{};  // in nats
  std::optional<double> distortion{};
};

struct Release {
  std::string refusal;  // if set, there is no `csv` and no `fit`
  std::string csv;
  std::string fit;

  std::size_t rows = 0;
  std::vector<std::string> secret;
  std::string about;                 // the secret as it was judged
  std::vector<std::string> columns;  // each with its grid, if it has one
  std::optional<Value> tuned;
  bool fitted_here = false;  // on half of these rows
  Budgets budgets;
  double secret_entropy = unknown;  // unknown for a continuous secret
  Findings findings;
  std::vector<Metric> reached;  // in the file, of what the mechanism promises
  std::vector<Metric> utility;
  std::vector<std::string> unmeasured;  // the spec's measures that do not apply, and why
  std::optional<Claim> claim;
  std::vector<std::string> reading;  // under a claim: how the cells were read, by the settings
  std::string unclaimed;             // why a mechanism that offers a claim has none here
};

// The fit takes its randomness from the spec's seed; the noise and the order of the rows come from
// the operating system. Warnings go to the bench's recorder.
Release make_release(const ReleasePlan& plan, const Bench& bench);

}  // namespace leaklab::host
