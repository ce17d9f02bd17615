#include "calibration.hpp"

#include <algorithm>

#include "columns/gaps.hpp"
#include "learners/minimise.hpp"

namespace leaklab::information {
namespace {

template <class Map>
Matrix mapped_spectrum(const Matrix& symmetric, const Map& map) {
  const Spectrum found = spectrum(symmetric);
  Matrix scaled = found.vectors;
  for (std::size_t k = 0; k < scaled.rows(); ++k) {
    for (double& entry : scaled[k]) entry *= map(found.values[k]);
  }
  return product(transpose(found.vectors), scaled);
}

double inverse_of(double variance) { return 1 / std::max(variance, 1e-3); }

Matrix precision_of(const Matrix& errors) { return mapped_spectrum(errors, inverse_of); }

// What a perfect model gains along each axis of the predictions. As for the whole, that is at most
// three times what unseen rows clearly show there, so a plain class lends no credit to noise about
// the others.
Matrix precision_missed(const Errors& errors, const Matrix& predicted, const Matrix& targets) {
  const double rows = real(targets.columns());
  const Spectrum axes = spectrum(gram(predicted));
  const Matrix agreement = row_products(predicted, targets);
  // The axes themselves are off by about this variance. A sharper view would read that error.
  const double blur = real(targets.rows()) / rows;
  Matrix scaled = axes.vectors;
  for (std::size_t k = 0; k < scaled.rows(); ++k) {
    const Matrix axis = axes.vectors.block(k, 0, 1, scaled.columns());
    const auto along = [&](const Matrix& moments) {
      return linear::dot(product(axis, moments)[0], axis[0]);
    };
    const double correlation = along(agreement) / std::sqrt(rows * std::max(axes.values[k], 1e-12));
    const double shown = square(std::clamp(correlation - 2 / std::sqrt(rows), 0.0, 1.0));
    const double held_out = along(errors.held_out);
    const double perfect = std::max(along(errors.perfect), held_out * std::pow(1 - shown, 3));
    for (double& entry : scaled[k])
      entry *= inverse_of(perfect + blur) - inverse_of(held_out + blur);
  }
  return product(transpose(axes.vectors), scaled);
}

// By rows and classes, for a view of each class's point through Gaussian noise. `pulls` are the
// views times the noise's precision.
Matrix log_likelihoods(const Matrix& pulls, const Matrix& precision, const Coding& coding) {
  Matrix logs = product(transpose(pulls), coding.points);
  const Matrix sizes = product(transpose(coding.points), product(precision, coding.points));
  for (std::size_t row = 0; row < logs.rows(); ++row) {
    for (std::size_t k = 0; k < logs.columns(); ++k) logs[row][k] -= sizes[k][k] / 2;
  }
  return logs;
}

// Turns logits into chances, and gives ln of that of class `own`.
double to_chances(std::span<double> logits, std::size_t own) {
  const double best = std::ranges::max(logits);
  const double logit = logits[own] - best;
  double total = 0;
  for (double& value : logits) total += value = std::exp(value - best);
  for (double& value : logits) value /= total;
  return logit - std::log(total);
}

// A class's logit is its ln share, its own offset, and a positive sum of two readings of the
// predictions: as a linear discriminant's, and as probabilities already.
class Link {
 public:
  Link(const Matrix& predicted, const Coding& coding, const Rows& rows)
      : classes_(coding.classes),
        rows_(rows),
        direct_(product(transpose(predicted), coding.points)) {
    Matrix misses = coding.targets.columns_at(rows);
    misses.add(predicted.columns_at(rows), -1);
    Matrix precision = precision_of(shared_moments(misses, misses));
    const Matrix pulls = product(precision, predicted);
    for (std::size_t k = 0; k < precision.rows(); ++k) precision[k][k] -= 1;
    linear_ = log_likelihoods(pulls, precision, coding);
    for (double& ratio : direct_.values()) {
      ratio = std::log((1 + ratio + std::hypot(1 + ratio, 0.2)) / 2);
    }
    Line counts(classes_.size(), 0.5);
    for (const std::size_t row : rows) ++counts[classes_.of_row[row]];
    for (const double count : counts) log_counts_.push_back(std::log(count));
    Line start(classes_.size() + 2);
    start[classes_.size()] = 1;
    Line curvature = counts;
    curvature.resize(start.size(), real(rows.size()) / 10);
    weights_ = learners::minimise(
        [this](const Line& weights, Line& gradient) { return loss(weights, gradient); }, start,
        curvature, 0.05, 30);
  }

  void logits(std::size_t row, std::span<double> out) const { logits(weights_, row, out); }

 private:
  void logits(const Line& weights, std::size_t row, std::span<double> out) const {
    for (std::size_t k = 0; k < out.size(); ++k) {
      out[k] = log_counts_[k] + weights[k] + std::max(weights[out.size()], 0.0) * linear_[row][k] +
               std::max(weights.back(), 0.0) * direct_[row][k];
    }
  }

  // The weights have standard normal priors about the linear discriminant.
  double loss(const Line& weights, Line& gradient) const {
    const std::size_t size = classes_.size();
    gradient = weights;
    gradient[size] -= 1;
    double total = linear::dot(gradient, gradient) / 2;
    Line chances(size);
    for (const std::size_t row : rows_) {
      logits(weights, row, chances);
      total -= to_chances(chances, classes_.of_row[row]);
      chances[classes_.of_row[row]] -= 1;
      for (std::size_t k = 0; k < size; ++k) gradient[k] += chances[k];
      if (weights[size] >= 0) gradient[size] += linear::dot(chances, linear_[row]);
      if (weights.back() >= 0) gradient.back() += linear::dot(chances, direct_[row]);
    }
    return total;
  }

  const Levels& classes_;
  const Rows& rows_;
  Matrix direct_;
  Matrix linear_;
  Line log_counts_;
  Line weights_;
};

// What one more view of each row's class, through drawn noise of this precision, adds to the
// logits.
double gain_from_view(const Matrix& precision, const Matrix& logits, const Coding& coding,
                      Random& random) {
  const Matrix root =
      mapped_spectrum(precision, [](double x) { return std::sqrt(std::max(x, 0.0)); });
  const Matrix positive = product(root, root);
  Matrix noise(root.rows(), logits.rows());
  for (double& value : noise.values()) value = random.normal();
  noise = product(root, noise);
  const auto score = [&](Matrix all) {
    double sum = 0;
    for (std::size_t row = 0; row < all.rows(); ++row)
      sum += to_chances(all[row], coding.classes.of_row[row]);
    return sum / real(all.rows());
  };
  double gain = -score(logits);
  for (const double sign : {1.0, -1.0}) {
    Matrix pulls = product(positive, coding.targets);
    pulls.add(noise, sign);
    Matrix more = log_likelihoods(pulls, positive, coding);
    more.add(logits);
    gain += score(std::move(more)) / 2;
  }
  return gain;
}

// The precision that a perfect model would gain is worth one more view through Gaussian noise.
// Where such a view overstates what the model has found, as for a few categories, it is marked down
// alike.
double lost_by(const CrossFit& fit, const Coding& coding, const Matrix& logits, double score,
               Random& random) {
  const Errors errors = errors_of(fit, coding.targets);
  Matrix found = precision_of(errors.held_out);
  const Matrix missed = precision_missed(errors, fit.held_out, coding.targets);
  for (std::size_t k = 0; k < found.rows(); ++k) found[k][k] -= 1;
  const Levels& classes = coding.classes;
  Line log_shares;
  for (const std::size_t count : classes.counts) log_shares.push_back(std::log(real(count)));
  Matrix blind;
  while (blind.rows() < classes.rows()) blind.append(log_shares);
  const double expected = gain_from_view(found, blind, coding, random);
  const double real_gain =
      score + entropy(classes) + real(classes.size()) / real(2 * classes.rows());
  return gain_from_view(missed, logits, coding, random) *
         std::clamp(real_gain / std::max(expected, 1e-9), 0.0, 1.0);
}

}  // namespace

Coding::Coding(const Levels& label) : classes(label), points(label.size() - 1, label.size()) {
  // Helmert's contrasts: each class against those after it.
  double rest = 1;
  for (std::size_t k = 0; k + 1 < label.size(); ++k) {
    const double share = real(label.counts[k]) / real(label.rows());
    const double after = rest - share;
    points[k][k] = std::sqrt(after / (share * rest));
    std::ranges::fill(points[k].subspan(k + 1), -std::sqrt(share / (after * rest)));
    rest = after;
  }
  targets = points.columns_at(Rows(label.of_row.begin(), label.of_row.end()));
}

Marks calibrated(const CrossFit& fit, const Coding& coding, const Folds& folds, Random& random) {
  Matrix logits(folds.rows(), coding.classes.size());
  Marks marks{Terms(folds.rows())};
  for (std::size_t fold = 0; fold < folds.count(); ++fold) {
    const Rows others = folds.others(fold);
    const Link link(fit.held_out, coding, others);
    for (const std::size_t row : folds.held_out(fold)) {
      link.logits(row, logits[row]);
      Line chances(logits[row].begin(), logits[row].end());
      marks.log_chances[row] = to_chances(chances, coding.classes.of_row[row]);
    }
  }
  // No model could gain more than this one does on the rows that it saw.
  const Rows all = columns::every_place(folds.rows());
  const Link link(fit.seen, coding, all);
  Line chances(coding.classes.size());
  double flattered = 0;
  for (const std::size_t row : all) {
    link.logits(row, chances);
    flattered += to_chances(chances, coding.classes.of_row[row]) / real(all.size());
  }
  const double score = mean(marks.log_chances);
  marks.lost = std::min(lost_by(fit, coding, logits, score, random), flattered - score);
  return marks;
}

}  // namespace leaklab::information
