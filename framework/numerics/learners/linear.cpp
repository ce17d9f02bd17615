#include "learners/linear.hpp"

#include "learners/minimise.hpp"

namespace leaklab::learners {
namespace {

// Weights are laid out feature by feature, one for each score. Feature 0 is the constant.
class Model {
 public:
  // It learns from the first `rows`.
  Model(const Inputs& inputs, const Variable& label, double penalty, std::size_t rows)
      : inputs_(inputs), label_(label), width_(score_count(label)), ridge_(penalty), rows_(rows) {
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
    for (std::size_t row = 0; row < rows_; ++row) {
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
    for (std::size_t row = 0; row < rows_; ++row) {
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

  Vector fitted(Vector weights, const Context& context) const {
    const auto objective = [&](const Vector& point, Vector& gradient) {
      context.stop_if_cancelled();
      return loss(point, gradient);
    };
    // Losses are summed over rows, so a twentieth is far below the sampling error.
    return minimise(objective, std::move(weights), curvature(), label_.categorical() ? 0.05 : 1e-6,
                    100);
  }

  void add_guesses(const Vector& weights, std::size_t count, Guesses& guesses) const {
    Vector scores(width_);
    Vector expected(width_);
    for (std::size_t row = rows_; row < rows_ + count; ++row)
      guesses.push_back(guess(weights, row, scores, expected));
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
  std::size_t rows_;
  std::size_t features_ = 1;
  std::vector<std::size_t> offsets_;
};

}  // namespace

Guesses linear_guesses(const Inputs& inputs, const Variable& label, const Context& context) {
  // A light ridge is enough for least squares, which then recovers an exact relation.
  const Model model(inputs, label, label.categorical() ? 1 : 1e-6, inputs.split.training);
  Guesses guesses;
  model.add_guesses(model.fitted(model.start(), context), inputs.split.held_out(), guesses);
  return guesses;
}

Guesses tuned_linear_guesses(const Inputs& inputs, const Variable& label, const Context& context) {
  constexpr int steps = 9;
  const Split& split = inputs.split;
  // From a ridge under which little is learnt, down for as long as the validation rows gain.
  double penalty = 3 * static_cast<double>(inputs.columns.size());
  Vector weights = Model(inputs, label, penalty, split.training).start();
  Guesses best;
  for (int step = 0; step < steps; ++step) {
    const double tried = step == 0 ? penalty : penalty / 4;
    const Model model(inputs, label, tried, split.training);
    Vector found = model.fitted(weights, context);
    Guesses guesses;
    model.add_guesses(found, split.validation, guesses);
    if (step > 0 && validation_loss(guesses, split) >= validation_loss(best, split)) break;
    penalty = tried;
    weights = std::move(found);
    best = std::move(guesses);
  }
  const Model last(inputs, label, penalty, split.training + split.validation);
  last.add_guesses(last.fitted(std::move(weights), context), split.test, best);
  return best;
}

}  // namespace leaklab::learners
