#include "learners/nearest.hpp"

#include <cmath>
#include <leaklab/parallel.hpp>
#include <limits>

namespace leaklab::learners {
namespace {

using Floats = std::vector<float>;

void add_distances(const Floats& references, float query, bool categorical, Floats& distances) {
  if (categorical) {
    for (std::size_t i = 0; i < distances.size(); ++i) {
      distances[i] += 2 * std::min(1.0F, std::abs(references[i] - query));
    }
    return;
  }
  for (std::size_t i = 0; i < distances.size(); ++i) {
    distances[i] += (references[i] - query) * (references[i] - query);
  }
}

void pick_nearest(const Floats& distances, std::span<std::uint32_t> nearest) {
  std::vector<std::pair<float, std::uint32_t>> kept;
  kept.reserve(2 * nearest.size());
  float limit = std::numeric_limits<float>::infinity();
  for (std::uint32_t row = 0; row < distances.size(); ++row) {
    if (distances[row] >= limit) continue;
    kept.emplace_back(distances[row], row);
    if (kept.size() < 2 * nearest.size()) continue;
    std::nth_element(kept.begin(), kept.begin() + std::ssize(nearest) - 1, kept.end());
    kept.resize(nearest.size());
    limit = kept.back().first;
  }
  std::ranges::sort(kept);
  for (std::size_t i = 0; i < nearest.size(); ++i) nearest[i] = kept[i].second;
}

}  // namespace

Nearest::Nearest(const Inputs& inputs, const Context& context)
    : split_(inputs.split),
      count_(std::min(most_neighbours, split_.training)),
      rows_(split_.held_out() * count_) {
  const std::size_t searched = std::min(most_references, split_.training);
  std::vector<Floats> references;
  for (const Variable& column : inputs.columns) {
    const auto values = std::span(column.values).first(searched);
    references.emplace_back(values.begin(), values.end());
  }
  parallel_for(split_.held_out(), context.threads(), [&](std::size_t query) {
    context.stop_if_cancelled();
    Floats distances(searched);
    for (std::size_t i = 0; i < references.size(); ++i) {
      const Variable& column = inputs.columns[i];
      add_distances(references[i], static_cast<float>(column.values[split_.training + query]),
                    column.categorical(), distances);
    }
    pick_nearest(distances, std::span(rows_).subspan(query * count_, count_));
  });
}

Guesses Nearest::guesses(const Variable& label) const {
  std::size_t best_voters = 1;
  double best_pull = 1;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t voters = 1; voters <= count_; voters *= 4) {
    for (const double pull : {0.01, 1.0, 8.0}) {
      const double loss = validation_loss(guesses(label, split_.validation, voters, pull), split_);
      if (loss >= least) continue;
      least = loss;
      best_voters = voters;
      best_pull = pull;
    }
  }
  return guesses(label, split_.held_out(), best_voters, best_pull);
}

// The prior counts as `pull` more neighbours.
Guesses Nearest::guesses(const Variable& label, std::size_t rows, std::size_t voters,
                         double pull) const {
  const std::vector<double> prior = prior_of(label, split_);
  const auto commonest = static_cast<std::size_t>(std::ranges::max_element(prior) - prior.begin());
  const double total = static_cast<double>(voters) + pull;
  std::vector<double> votes(label.classes);
  const auto share = [&](std::size_t code) { return (votes[code] + pull * prior[code]) / total; };
  Guesses result(rows);
  for (std::size_t i = 0; i < rows; ++i) {
    const auto near = neighbours(i).first(voters);
    const std::size_t row = split_.training + i;
    if (!label.categorical()) {
      double sum = pull * prior[0];
      for (const std::size_t other : near) sum += label.values[other];
      result[i] = {sum / total, std::pow(sum / total - label.values[row], 2)};
      continue;
    }
    for (const std::size_t other : near) ++votes[label.code(other)];
    std::size_t winner = commonest;
    for (const std::size_t other : near) {
      if (share(label.code(other)) > share(winner)) winner = label.code(other);
    }
    result[i] = {static_cast<double>(winner), -std::log(share(label.code(row))), share(1)};
    for (const std::size_t other : near) votes[label.code(other)] = 0;
  }
  return result;
}

}  // namespace leaklab::learners
