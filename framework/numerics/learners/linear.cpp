#include "learners/linear.hpp"

#include "learners/minimise.hpp"

namespace leaklab::learners {
namespace {

// Weights are laid out feature by feature, one for each score. Feature 0 is the constant.
class Model {
 public:
  Model(const Inputs& inputs, const Variable& label)
      : inputs_(inputs),
        label_(label),
        width_(score_count(label)),
        // A light ridge is enough for least squares, which then recovers an exact relation.
        ridge_(label.categorical() ? 1 : 1e-6) {
    for (const Variable& column : inputs.columns) {
      offsets_.push_back(features_);
      features_ += std::max<std::size_t>(column.classes, 1);
    }
  }

  Vector start() const {
    Vector weights = prior_scores(label_, inputs_.split);
    weights.resize(features_ * width_);
    return weights;
  }

  Vector curvature() const {
    const Vector prior = prior_of(label_, inputs_.split);
    Vector diagonal(features_ * width_, ridge_);
    for (std::size_t row = 0; row < inputs_.split.training; ++row) {
      for_each_feature(row, [&](std::size_t first, double value) {
        for (std::size_t i = 0; i < width_; ++i) {
          const double variance = label_.categorical() ? prior[i] * (1 - prior[i]) : 1;
          diagonal[first + i] += value * value * variance;
        }
      });
    }
    return diagonal;
  }

  double loss(const Vector& weights, Vector& gradient) const {
    double total = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      gradient[i] = i < width_ ? 0 : ridge_ * weights[i];
      total += gradient[i] * weights[i] / 2;
    }
    Vector scores(width_);
    Vector errors(width_);
    for (std::size_t row = 0; row < inputs_.split.training; ++row) {
      total += guess(weights, row, scores, errors).loss * (label_.categorical() ? 1 : 0.5);
      for (std::size_t i = 0; i < width_; ++i) errors[i] -= observed(label_, row, i);
      for_each_feature(row, [&](std::size_t first, double value) {
        for (std::size_t i = 0; i < width_; ++i) gradient[first + i] += value * errors[i];
      });
    }
    return total;
  }

  Guess guess(const Vector& weights, std::size_t row, Vector& scores, Vector& expected) const {
    std::ranges::fill(scores, 0);
    for_each_feature(row, [&](std::size_t first, double value) {
      for (std::size_t i = 0; i < width_; ++i) scores[i] += value * weights[first + i];
    });
    return guess_from(scores, label_, row, expected);
  }

 private:
  // Calls visit(its first weight, its value) for each feature of the row that may not be 0.
  template <class Visit>
  void for_each_feature(std::size_t row, const Visit& visit) const {
    visit(0, 1.0);
    for (std::size_t i = 0; i < offsets_.size(); ++i) {
      const Variable& column = inputs_.columns[i];
      if (column.categorical()) {
        visit((offsets_[i] + column.code(row)) * width_, 1.0);
      } else {
        visit(offsets_[i] * width_, column.values[row]);
      }
    }
  }

  const Inputs& inputs_;
  const Variable& label_;
  std::size_t width_;
  double ridge_;
  std::size_t features_ = 1;
  std::vector<std::size_t> offsets_;
};

}  // namespace

Guesses linear_guesses(const Inputs& inputs, const Variable& label, const Context& context) {
  const Model model(inputs, label);
  const auto loss = [&](const Vector& weights, Vector& gradient) {
    context.stop_if_cancelled();
    return model.loss(weights, gradient);
  };
  // Losses are summed over rows, so a twentieth is far below the sampling error.
  const double tolerance = label.categorical() ? 0.05 : 1e-6;
  const Vector weights = minimise(loss, model.start(), model.curvature(), tolerance, 100);
  Vector scores(score_count(label));
  Vector expected(scores.size());
  Guesses guesses;
  for (std::size_t row = inputs.split.training; row < inputs.split.rows(); ++row) {
    guesses.push_back(model.guess(weights, row, scores, expected));
  }
  return guesses;
}

}  // namespace leaklab::learners
