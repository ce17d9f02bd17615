// Lower bounds on the information from any critic f, scored on all pairs of a block of rows.
//
//   InfoNCE (van den Oord, Li and Vinyals 2018):  mean_i [f_ii - log mean_j exp f_ij]
//   Donsker-Varadhan:                             mean_i f_ii - log mean_{i != j} exp f_ij
//
// The first is robust but cannot pass log(rows). The second reaches nearly twice as far, since
// it rests on rows² pairs. Clipping f keeps it a bound, and keeps rare pairs from ruling the mean.
#pragma once

#include <cstddef>
#include <vector>

#include "neural/kernels.hpp"

namespace leaklab::automatic {

using neural::kernels;
using neural::Panel;

struct Embedding {
  Panel points;
  std::vector<float> offsets;
};

// f_ij = a.offsets[i] + b.offsets[j] - penalty(|a_i - b_j|²); see neural::PairQuery.
struct Critic {
  Embedding a;
  Embedding b;
  float spread = 0;
  float power = 0;

  [[nodiscard]] std::size_t rows() const { return a.points.rows(); }
};

// A bound is the mean of its terms, one for each row, whose spread gives its standard error.
using Terms = std::vector<double>;

Terms info_nce(const Critic& critic);

// The clip lies at this quantile of the true pairs' scores.
Terms donsker_varadhan(const Critic& critic, double clip_quantile);

// log mean_{i != j} exp min(f_ij, clip): at most 0 if f is the true log density ratio.
double log_normaliser(const Critic& critic, double clip);

}  // namespace leaklab::automatic
