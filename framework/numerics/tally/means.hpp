// Means over rows as metrics, with 95% sampling intervals.
#pragma once

#include <leaklab/blocks.hpp>
#include <leaklab/output.hpp>
#include <span>
#include <string>

namespace leaklab::tally {

// The normal quantile of a two-sided 95% interval.
inline constexpr double z95 = 1.959963984540054;

double mean(std::span<const double> values);

// With divisor n - 1, and 0 for a single value.
double variance(std::span<const double> values);

// The mean, give or take 1.96 standard errors. A single value, or block, gets no interval.
Metric mean_metric(std::string name, std::span<const double> values, std::string unit = "",
                   const Blocks& blocks = {});

// The same for values from 0 to 1. Wilson's interval keeps its width when all are 0 or all are 1.
Metric share_metric(std::string name, std::span<const double> values, double z = z95,
                    const Blocks& blocks = {});

}  // namespace leaklab::tally
