// One metric of one method, over the repeats that share a source, a size and a mechanism.
#pragma once

#include "store/results.hpp"

namespace leaklab::host {

struct Summary {
  // A name is the label, and the parameters that tell its points apart.
  std::string source;
  std::size_t samples = 0;
  std::string mechanism;
  std::string method;
  std::string metric;
  std::string unit;

  std::vector<std::pair<const CellResult*, const Row*>> repeats;
  std::size_t planned = 0;  // the most repeats that any method has of this task
  std::size_t ok = 0;       // the numbers below are over those repeats
  double mean = unknown;
  double spread = unknown;  // the standard deviation
  double low = unknown;     // the means of the intervals' ends
  double high = unknown;
  Interval interval = Interval::none;
  Evidence evidence;  // what all repeats have at the least
  double truth = unknown;
  double bias = unknown;
  double rmse = unknown;
  double seconds = unknown;

  const CellResult& first_cell() const { return *repeats.front().first; }
  bool is_information() const { return metric == "leakage" || metric == "utility"; }
  // What an estimator or a fit reports on the side has a dot in its name.
  bool is_aside() const { return metric.find('.') != std::string::npos; }
  bool consistent_with_zero() const;
  std::size_t missing() const { return planned - ok; }
  Estimate figure() const { return {mean, low, high, interval, Side::none, evidence}; }

  // The worst that tuning said in any repeat.
  std::optional<Verdict> verdict() const;
  // The settings of its repeats.
  std::string tuned() const;
};

// What tuning found, such as "sigma=0.6989"; "" if it found nothing.
std::string setting_of(const CellResult& cell);

// The same, or their range where they differ. Their mean would be a setting that no cell ran.
std::string settings_of(const CellList& cells);

// The limit that the spec set for a mechanism: in its tuning, or as a parameter of its own.
std::optional<double> budget_of(const CellResult& cell, Budget::On on);

// The label with all parameters but what tuning found: equal for one setup in any two files.
std::string identity_of(const Setup& setup);

// In the order of the cells.
std::vector<Summary> summarise(const CellList& cells);

// Groups of summaries that agree in `key`, in the order of their first members.
using Summaries = std::vector<const Summary*>;
std::vector<Summaries> group_by(const Summaries& summaries, std::string (*key)(const Summary&));

template <class Keep>
Summaries those(const Summaries& all, const Keep& keep) {
  Summaries kept;
  std::ranges::copy_if(all, std::back_inserter(kept),
                       [&](const Summary* one) { return keep(*one); });
  return kept;
}

// Keys for group_by(): a source at one size, and that with one mechanism.
std::string sample_key(const Summary& summary);
std::string mechanism_key(const Summary& summary);

}  // namespace leaklab::host
