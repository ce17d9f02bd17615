// Empirical Bayes for the cells of a sparse table: a prior on the odds ratio against independence,
// fitted to the counts themselves (Robbins 1956).
#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace leaklab::information {

inline constexpr std::size_t kGridSize = 81;

// A number for each point of the grid of odds ratios.
using OnGrid = std::array<double, kGridSize>;

// The grid's steps are finest near independence.
double log_odds_ratio(std::size_t point);

// `cells` cells with one and the same likelihood, which may have any scale.
struct CellEvidence {
  double cells = 0;
  OnGrid likelihood{};
};

// The weights need not sum to one.
OnGrid fitted_prior(const std::vector<CellEvidence>& table);

OnGrid posterior(const OnGrid& prior, const CellEvidence& evidence);

}  // namespace leaklab::information
