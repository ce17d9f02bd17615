// Counts of equal rows, and the information in them.
#pragma once

#include <leaklab/frame.hpp>
#include <span>
#include <vector>

#include "columns/groups.hpp"

namespace leaklab::tally {

// Rows share a group when they agree in every column. The groups of one column keep its order.
columns::Groups distinct_rows(FrameView frame);

// The first row of each group.
std::vector<std::size_t> first_rows(const columns::Groups& groups);

// The probability of each group. Rows are equally likely unless `weights`, which sum to one, says.
std::vector<double> shares(const columns::Groups& groups, std::span<const double> weights = {});

// -p ln p, and 0 at 0.
double entropy_term(double probability);

double entropy(std::span<const double> probabilities);

// The mutual information of two partitions of the same rows, in nats.
double information(const columns::Groups& first, const columns::Groups& second,
                   std::span<const double> weights = {});

bool all_categorical(FrameView frame);

// How many rows the declared categories can form; infinite if a column is numeric.
double possible_rows(FrameView frame);

}  // namespace leaklab::tally
