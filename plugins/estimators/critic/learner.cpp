#include "learner.hpp"

#include <algorithm>
#include <cmath>

#include "features.hpp"
#include "information/numerics.hpp"
#include "linear/canonical.hpp"

namespace leaklab::information {
namespace {

constexpr std::size_t kMostCanonical = 32;
constexpr std::size_t kFreeOutputs = 4;
constexpr neural::AdamSettings kAdam{.square_momentum = 0.99, .forgetting = 4};

// The canonical pairs whose correlation stands clear of what chance gives.
linear::Axes significant_axes(const Matrix& a, const Matrix& b, std::span<const double> training) {
  Matrix both = a;
  for (std::size_t k = 0; k < b.rows(); ++k) both.append(b[k]);
  linear::Axes axes = canonical_axes(second_moments(both, training), a.rows(), 1e-4);
  const double rows = std::accumulate(training.begin(), training.end(), 0.0);
  const double chance =
      (1.2 * (std::sqrt(real(a.rows())) + std::sqrt(real(b.rows()))) + 1) / std::sqrt(rows);
  std::erase_if(axes.correlations, [&](double rho) { return rho < chance; });
  axes.correlations.resize(std::min(axes.correlations.size(), kMostCanonical));
  return axes;
}

std::vector<float> row_by_row(const Features& features) {
  const std::size_t linear = features.linear.rows();
  const std::size_t width = linear + features.curved.rows();
  std::vector<float> inputs(width * features.linear.columns());
  for (std::size_t k = 0; k < width; ++k) {
    const auto line = k < linear ? features.linear[k] : features.curved[k - linear];
    for (std::size_t row = 0; row < line.size(); ++row) {
      inputs[row * width + k] = static_cast<float>(line[row]);
    }
  }
  return inputs;
}

// Orders `places` so that each run of `batch` is a leaf of a tree of random splits.
void split_into_leaves(const Panel& points, std::span<std::size_t> places, std::size_t batch,
                       std::vector<float>& heights, Random& random) {
  if (places.size() < 2 * batch) return;
  const std::size_t from = places[random.below(places.size())];
  const std::size_t to = places[random.below(places.size())];
  for (const std::size_t place : places) {
    heights[place] = 0;
    for (std::size_t k = 0; k < points.units(); ++k) {
      heights[place] += points[k][place] * (points[k][to] - points[k][from]);
    }
  }
  const std::size_t half = places.size() / batch / 2 * batch;
  std::nth_element(places.begin(), places.begin() + static_cast<std::ptrdiff_t>(half), places.end(),
                   [&](std::size_t i, std::size_t j) { return heights[i] < heights[j]; });
  split_into_leaves(points, places.first(half), batch, heights, random);
  split_into_leaves(points, places.subspan(half), batch, heights, random);
}

// Done to one side, this makes each side's offset meet the other's line of ones.
void exchange_last_lines(Panel& panel) {
  float* offsets = panel[panel.units() - 2];
  std::swap_ranges(offsets, offsets + panel.stride(), offsets + panel.stride());
}

}  // namespace

Learner::Learner(const Problem& problem, const Links& links, Rows training, Random random)
    : random_(std::move(random)), training_(std::move(training)) {
  std::vector<double> mask(problem.rows());
  for (const std::size_t row : training_) mask[row] = 1;
  batch_ = std::min(neural::kLargestContrast,
                    training_.size() / neural::kRowMultiple * neural::kRowMultiple);
  position_ = training_.size();
  const Features a = features_of(problem.a, problem.b, links, mask);
  const Features b = features_of(problem.b, problem.a, links, mask);
  const linear::Axes axes = significant_axes(a.linear, b.linear, mask);
  const std::size_t outputs = axes.correlations.size() + kFreeOutputs;
  const auto add_half = [&](const Features& features, const Matrix& directions) {
    const std::size_t linear = features.linear.rows();
    Encoder encoder({linear, linear + features.curved.rows(), outputs, batch_});
    const neural::Weights weights(encoder.start(directions, axes.correlations, 1, random_), kAdam);
    const std::vector<float> gaussian = encoder.start(directions, axes.correlations, 0, random_);
    halves_.push_back(
        {std::move(encoder), row_by_row(features), weights, gaussian, Panel(outputs + 2, batch_)});
  };
  add_half(a, axes.a);
  add_half(b, axes.b);
  scores_ = score_back_ = Panel(batch_, batch_);
}

void Learner::Half::load(std::span<const std::size_t> rows) {
  const neural::Block input = encoder.input();
  const std::size_t width = encoder.shape().inputs;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t k = 0; k < width; ++k) input(k, i) = inputs[rows[i] * width + k];
  }
}

// u·v is -½|u - v|² plus ½|u|² and ½|v|², which join the offsets.
Embedding Learner::embed(Half& half, std::span<const std::size_t> rows, Version version) const {
  const bool kept = version == Version::kept || steps_ == 0;
  const float* weights = kept ? half.kept.data() : half.weights.average().data();
  const Shape& shape = half.encoder.shape();
  Embedding embedding{Panel(shape.outputs, rows.size()),
                      std::vector<float>(neural::padded_rows(rows.size()))};
  for (std::size_t first = 0; first < rows.size(); first += shape.batch) {
    const std::size_t count = std::min(shape.batch, rows.size() - first);
    half.load(rows.subspan(first, count));
    const Panel& lines = half.encoder.forward(weights);
    float* offsets = &embedding.offsets[first];
    std::copy_n(lines[shape.outputs], count, offsets);
    for (std::size_t k = 0; k < shape.outputs; ++k) {
      std::copy_n(lines[k], count, embedding.points[k] + first);
      kernels().add_product(0.5F, lines[k], lines[k], neural::padded_rows(count), offsets);
    }
  }
  return embedding;
}

Critic Learner::critic(std::span<const std::size_t> rows, Version version) {
  return {embed(halves_[0], rows, version), embed(halves_[1], rows, version)};
}

void Learner::keep() {
  for (Half& half : halves_) std::ranges::copy(half.weights.average(), half.kept.begin());
}

// It sets in slowly, or it would switch off inputs that only help together before they are found.
// With strong dependence the loss is nearly flat, and the full strength would outweigh it.
float Learner::lasso() const {
  const double onset = std::min(real(steps_) / 400, 1.0);
  return static_cast<float>(onset * (strong_ ? 0.02 : 0.2) / std::sqrt(real(training_.size())));
}

void Learner::step(std::span<const std::size_t> rows, float b_weight, double rate) {
  Half& a = halves_[0];
  Half& b = halves_[1];
  a.load(rows);
  b.load(rows);
  const Panel& left = a.encoder.forward(a.weights.values().data());
  swapped_ = b.encoder.forward(b.weights.values().data());
  exchange_last_lines(swapped_);
  // The scores are the lines of B taken through the transpose of a layer whose weights are A's.
  const neural::Dense layer{left[0], nullptr, batch_, left.units(), batch_, batch_};
  kernels().input_gradient(layer, swapped_[0], {}, scores_[0]);

  std::fill_n(score_back_[0], batch_ * batch_, 0.0F);
  if (b_weight > 0)
    kernels().add_row_softmax_gradient(scores_[0], batch_, b_weight, score_back_[0]);
  if (b_weight < 1) {
    kernels().add_column_softmax_gradient(scores_[0], batch_, 1 - b_weight, score_back_[0]);
  }
  std::fill(a.back[0], a.back[left.units()], 0.0F);
  kernels().add_weight_gradient(layer, score_back_[0], swapped_[0], a.back[0]);
  kernels().forward(layer, score_back_[0], {}, b.back[0]);
  exchange_last_lines(b.back);

  ++steps_;
  for (Half& half : halves_) {
    const float* weights = half.weights.values().data();
    half.encoder.backward(weights, half.back, half.weights.gradient().data());
    half.encoder.add_group_lasso(weights, lasso(), half.weights.gradient().data());
    // The schedule's rates are for a first moment that starts at zero, with no correction.
    half.weights.descend(rate * (1 - std::pow(kAdam.momentum, real(steps_))));
  }
}

std::span<const std::size_t> Learner::next_batch() {
  if (position_ + batch_ > training_.size()) {
    random_.shuffle(training_);
    position_ = 0;
  }
  position_ += batch_;
  return std::span(training_).subspan(position_ - batch_, batch_);
}

// At least `batches` batches, one after another, each of rows that are close on this side.
Rows Learner::neighbourhoods(Half& half, std::size_t batches) {
  random_.shuffle(training_);
  const auto pool = std::span(training_).first(std::min<std::size_t>(training_.size(), 16384));
  const Embedding embedding = embed(half, pool, Version::current);
  std::vector<float> heights(pool.size());
  Rows rows;
  while (rows.size() < batches * batch_) {
    Rows places = random_.permutation(pool.size());
    split_into_leaves(embedding.points, places, batch_, heights, random_);
    for (const std::size_t leaf : random_.permutation(pool.size() / batch_)) {
      for (std::size_t i = 0; i < batch_; ++i) rows.push_back(pool[places[leaf * batch_ + i]]);
    }
  }
  return rows;
}

// A batch that was chosen by A's values alone leaves the best guess of A's row given B's as it
// is, but not the reverse. So each local batch trains one direction only.
void Learner::train(std::span<const double> rates, bool strong) {
  strong_ = strong;
  const std::size_t turns = strong ? rates.size() / 3 + 1 : 0;
  const Rows near_in_a = strong ? neighbourhoods(halves_[0], turns) : Rows();
  const Rows near_in_b = strong ? neighbourhoods(halves_[1], turns) : Rows();
  for (std::size_t i = 0; i < rates.size(); ++i) {
    if (!strong || i % 3 == 0) {
      step(next_batch(), 0.5F, rates[i]);
    } else if (i % 3 == 1) {
      step(std::span(near_in_a).subspan(i / 3 * batch_, batch_), 0, rates[i]);
    } else {
      step(std::span(near_in_b).subspan(i / 3 * batch_, batch_), 1, rates[i]);
    }
  }
}

}  // namespace leaklab::information
