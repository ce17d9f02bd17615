// Lower bounds on the information from any critic f, scored on all pairs of a block of rows.
//
//   InfoNCE (van den Oord, Li and Vinyals 2018):  mean_i [f_ii - log mean_j exp f_ij]
//   Donsker-Varadhan:                             mean_i f_ii - log mean_{i != j} exp f_ij
//
// The first is robust but cannot pass log(rows). The second reaches nearly twice as far, since
// it rests on rows² pairs. Clipping f keeps it a bound, and keeps rare pairs from ruling the mean.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "information/numerics.hpp"
#include "neural/kernels.hpp"

namespace leaklab::information {

using neural::kernels;
using neural::Panel;

inline constexpr std::size_t kLargestBlock = 2048;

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

// A critic in parts, as that of a mixture: exp f is the sum of theirs.
using Critics = std::span<const Critic>;

Terms info_nce(Critics parts);

// The clip lies at this quantile of the true pairs' scores.
Terms donsker_varadhan(Critics parts, double clip_quantile);

// log mean_{i != j} exp min(f_ij, clip): at most 0 if f is the true log density ratio.
double log_normaliser(Critics parts, double clip);

// One of the two bounds.
struct Bound {
  std::optional<double> clip_quantile{};  // none for InfoNCE

  Terms operator()(Critics parts) const {
    return clip_quantile ? donsker_varadhan(parts, *clip_quantile) : info_nce(parts);
  }
};

// Those worth trying on blocks of `rows`, where InfoNCE gave `nats`. InfoNCE comes first.
std::vector<Bound> bounds_for(double nats, std::size_t rows);

// Whether a bound from blocks of `rows` is near the most that they can show.
bool nears_ceiling(double nats, std::size_t rows);

// Joins the terms of `score(first, count)` over equal blocks of at most `block` rows.
Terms by_blocks(std::size_t rows, std::size_t block,
                const std::function<Terms(std::size_t, std::size_t)>& score);

}  // namespace leaklab::information
