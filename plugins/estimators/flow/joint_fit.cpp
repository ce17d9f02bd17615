#include "joint_fit.hpp"

#include <algorithm>

#include "columns/gaps.hpp"

namespace leaklab::information {
namespace {

Matrix moments_of(const Matrix& lines) {
  Matrix moments = gram(lines);
  moments.scale(1 / real(lines.columns()));
  // Single precision resolves no finer.
  for (std::size_t k = 0; k < moments.rows(); ++k) moments[k][k] += 1e-7;
  return moments;
}

Matrix whitening_of(const Matrix& moments) {
  std::optional<Matrix> whitening = inverse_cholesky(moments);
  if (!whitening) throw Skipped("the training of flow diverged");
  return std::move(*whitening);
}

}  // namespace

JointFit::JointFit(const Matrix& lines, std::size_t a_size, const FlowShape& shape, Random random)
    : lines_(lines),
      a_size_(a_size),
      random_(std::move(random)),
      a_(a_size, shape, random_),
      b_(lines.rows() - a_size, shape, random_) {}

Matrix JointFit::mapped(const Rows& rows, Version version, Line& stretches) {
  Matrix result = lines_.columns_at(rows);
  stretches.assign(rows.size(), 0);
  for (std::size_t first = 0; first < rows.size(); first += kFlowBatch) {
    const std::size_t count = std::min(kFlowBatch, rows.size() - first);
    const auto map = [&](Autoregressive& side, std::size_t line, std::size_t size) {
      Matrix part = result.block(line, first, size, count);
      side.forward(part, std::span(stretches).subspan(first, count), version);
      for (std::size_t k = 0; k < size; ++k) std::ranges::copy(part[k], &result[line + k][first]);
    };
    map(a_, 0, a_size_);
    map(b_, a_size_, lines_.rows() - a_size_);
  }
  return result;
}

Matrix JointFit::mapped() {
  Line stretches;
  return mapped(columns::every_place(lines_.columns()), Version::kept, stretches);
}

Terms JointFit::log_densities(const Folds::Parts& parts, Version version) {
  Rows some = parts.training;
  some.resize(std::min(some.size(), 2048 + 32 * lines_.rows()));
  Terms terms;
  const Matrix whitening = whitening_of(moments_of(mapped(some, version, terms)));
  const Line radii = squared_lengths(product(whitening, mapped(parts.validation, version, terms)));
  double constant = 0;
  for (std::size_t k = 0; k < whitening.rows(); ++k) constant += std::log(whitening[k][k]);
  for (std::size_t row = 0; row < terms.size(); ++row) terms[row] += constant - radii[row] / 2;
  return terms;
}

void JointFit::step(const Rows& batch, double rate) {
  Line stretches;
  const Matrix outputs = mapped(batch, Version::training, stretches);
  // The mean is over at least twenty rows for each line.
  const double share = std::min(0.2, real(batch.size()) / real(20 * outputs.rows()));
  covariance_.scale(1 - share);
  covariance_.add(moments_of(outputs), share);
  const Matrix whitening = whitening_of(covariance_);
  Matrix slopes = product(transpose(whitening), product(whitening, outputs));
  slopes.scale(1 / real(batch.size()));
  a_.descend(slopes.block(0, 0, a_size_, batch.size()), rate);
  b_.descend(slopes.block(a_size_, 0, slopes.rows() - a_size_, batch.size()), rate);
}

// The rate falls to a third at each plateau, and the third plateau is the end.
bool JointFit::train(const Folds::Parts& parts, std::size_t most_steps, const Context& context) {
  constexpr std::size_t kRound = 100;
  constexpr double kWarmUp = 50;
  covariance_ = moments_of(lines_.columns_at(parts.training));
  const Terms start = log_densities(parts, Version::kept);
  Terms best = start;
  double rate = 0.003;
  int idle = 0;
  Rows batch(kFlowBatch);
  for (std::size_t steps = 1; steps <= most_steps && idle < 9; ++steps) {
    for (std::size_t& row : batch) row = parts.training[random_.below(parts.training.size())];
    step(batch, rate * std::min(real(steps) / kWarmUp, 1.0));
    if (steps % kRound != 0 && steps < most_steps) continue;
    context.stop_if_cancelled();
    Terms terms = log_densities(parts, Version::averaged);
    const double gain = mean(terms) - mean(best);
    if (gain > 0) {
      best = std::move(terms);
      a_.keep();
      b_.keep();
    }
    idle = gain > 0.005 ? idle / 3 * 3 : idle + 1;
    if (gain <= 0.005 && idle % 3 == 0) rate /= 3;
    if (steps == 3 * kRound && mean(best) < mean(start) + 0.02) break;
  }
  std::ranges::transform(best, start, best.begin(), std::minus<>());
  return mean(best) > 2 * error_of_mean(best);
}

}  // namespace leaklab::information
