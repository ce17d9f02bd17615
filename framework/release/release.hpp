// Applies a mechanism to a real table: fits it, verifies its budget, and draws the release.
#pragma once

#include "stages/fit.hpp"

namespace leaklab::host {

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

struct Release {
  std::string refusal;  // if set, there is no `csv` and no `fit`
  std::string csv;
  std::string fit;

  std::size_t rows = 0;
  std::vector<std::string> secret;
  std::vector<std::string> columns;  // each with its grid, if it has one
  std::optional<Value> tuned;
  std::optional<double> max_leakage;
  std::optional<double> max_distortion;
  double secret_entropy = unknown;  // unknown for a continuous secret
  std::vector<Check> checks;
  std::string unchecked;     // why there are none
  std::vector<Metric> tail;  // what the last check says of single rows
  std::vector<Metric> utility;
  std::optional<Claim> claim;
  std::vector<std::string> reading;  // under a claim: how the cells were read, by the settings
  std::string unclaimed;             // why a mechanism that offers a claim has none here
};

// The fit takes its randomness from the spec's seed; the noise and the order of the rows come from
// the operating system. Warnings go to the bench's recorder.
Release make_release(const ReleasePlan& plan, const Bench& bench);

}  // namespace leaklab::host
