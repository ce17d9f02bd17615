// Each row's share of an estimate, which an estimator can report as a curve.
#pragma once

#include <leaklab/context.hpp>
#include <leaklab/parameters.hpp>
#include <span>

namespace leaklab::tally {

void declare_pointwise(Parameters& parameters, bool& pointwise);

// The terms belong to `rows`, in that order. Those that are NaN are left out.
void report_pointwise(std::span<const double> terms, std::span<const std::size_t> rows,
                      const Context& context);

// The terms by row again, with NaN for those left out.
std::vector<double> pointwise_in(const Curve& curve, std::size_t rows);

}  // namespace leaklab::tally
