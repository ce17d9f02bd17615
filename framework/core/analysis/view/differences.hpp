// Differences between results that saw the same draws, with the noise that they share taken out.
#pragma once

#include <map>

#include "results/summary.hpp"

namespace leaklab::host {

// The mean of independent values, with Student's interval.
struct MeanAndError {
  double mean = unknown;
  double standard_error = unknown;  // unknown from a single value
  double freedom = 0;

  // How far the mean may be off to one side, but for a chance of `risk`.
  double margin(double risk) const;
};

// Differences from one or more tasks. Tasks of one repeat can share their draws, so each repeat
// counts as one observation: the mean of its differences.
class Differences {
 public:
  void add(std::size_t repeat, double difference);
  MeanAndError estimate() const;

 private:
  std::map<std::size_t, std::pair<double, double>> sums_and_counts_;
};

struct RowPair {
  std::size_t repeat;
  const Row* row;
  const Row* reference;
};

// The repeats that gave a number in both.
std::vector<RowPair> paired_rows(const Summary& summary, const Summary& reference);

// Its interval at 95%; empty if the noise is unknown.
Table::Item confidence_item(const MeanAndError& estimate);

// Each other method less the method `name`, or each other mechanism less the mechanism `name`.
// Throws BadInput unless `name` picks one of them and something can be paired with it.
std::vector<Table> paired_tables(const CellList& cells, const std::string& name);

struct BaselineReport {
  std::vector<Table> tables;
  bool worse = false;
};

// An estimator is worse if it gives no number where it gave one, or if its absolute error grew by
// more than `tolerance` nats beyond noise, on one task or over all of them. Chance alone gives that
// verdict in at most one comparison in twenty. Throws BadInput if nothing can be compared.
BaselineReport against_baseline(const CellList& cells, const CellList& baseline, double tolerance);

}  // namespace leaklab::host
