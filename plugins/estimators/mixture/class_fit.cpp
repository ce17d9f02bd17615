#include "class_fit.hpp"

#include <algorithm>
#include <leaklab/parallel.hpp>

namespace leaklab::information {
namespace {

constexpr std::size_t kMostProbes = 300;

// Of the rows outside a fold.
struct Moments {
  Line counts;
  Line centre;
  Matrix means;    // lines by classes, from the centre; 0 for a class with no rows
  Matrix between;  // the same, each times the root of its count
  Matrix within;   // the covariance about them
};

Moments moments_without(std::size_t fold, const Matrix& lines, Matrix products,
                        const Levels& classes, const Folds& folds) {
  const Rows others = folds.others(fold);
  Moments found{Line(classes.size()), {}, Matrix(lines.rows(), classes.size()), {}, {}};
  for (const std::size_t row : others) ++found.counts[classes.of_row[row]];
  const auto present = static_cast<std::size_t>(
      std::ranges::count_if(found.counts, [](double count) { return count > 0; }));
  if (others.size() < present + 2) throw Skipped("too few classes have two rows");
  found.between = found.means;
  for (std::size_t j = 0; j < lines.rows(); ++j) {
    found.centre.push_back(mean(at(lines[j], others)));
    for (const std::size_t row : others) {
      const std::size_t own = classes.of_row[row];
      found.means[j][own] += (lines[j][row] - found.centre[j]) / found.counts[own];
    }
    for (std::size_t k = 0; k < classes.size(); ++k) {
      found.between[j][k] = found.means[j][k] * std::sqrt(found.counts[k]);
    }
  }
  products.add(gram(lines.columns_at(folds.held_out(fold))), -1);
  products.add(gram(found.between), -1);
  for (std::size_t i = 0; i < lines.rows(); ++i) {
    for (std::size_t j = 0; j < lines.rows(); ++j) {
      products[i][j] -= real(others.size()) * found.centre[i] * found.centre[j];
    }
  }
  products.scale(1 / real(others.size() - present));
  found.within = std::move(products);
  return found;
}

// Whitens a covariance whose correlations are first shrunk by this share.
Matrix whitener(Matrix covariance, double shrinkage) {
  for (std::size_t i = 0; i < covariance.rows(); ++i) {
    const double own = std::max(covariance[i][i], 0.0) + 1e-6;
    for (double& entry : covariance[i]) entry *= 1 - shrinkage;
    covariance[i][i] = own;
  }
  std::optional<Matrix> white = inverse_cholesky(covariance);
  if (!white) throw Skipped("the columns cannot be told apart within the classes");
  return std::move(*white);
}

Matrix from_centre(Matrix lines, const Line& centre) {
  for (std::size_t j = 0; j < lines.rows(); ++j) {
    for (double& value : lines[j]) value -= centre[j];
  }
  return lines;
}

// That under which unseen rows are likeliest about their classes' means.
double best_shrinkage(const Moments& moments, const Matrix& lines, const Levels& classes,
                      Rows probes) {
  std::erase_if(probes, [&](std::size_t row) { return moments.counts[classes.of_row[row]] == 0; });
  probes.resize(std::min(probes.size(), kMostProbes));
  double best = 1;
  if (probes.empty()) return best;
  Rows own;
  own.reserve(probes.size());
  for (const std::size_t row : probes) own.push_back(classes.of_row[row]);
  Matrix misses = from_centre(lines.columns_at(probes), moments.centre);
  misses.add(moments.means.columns_at(own), -1);
  double least = HUGE_VAL;
  for (const double shrinkage : {1.0, 0.7, 0.4, 0.2, 0.08, 0.03, 0.01, 1e-3, 1e-4, 1e-6}) {
    const Matrix white = whitener(moments.within, shrinkage);
    const double size = mean(squared_lengths(product(white, misses))) + 1e-12;
    double cost = real(white.rows()) * std::log(size) / 2;
    for (std::size_t j = 0; j < white.rows(); ++j) cost -= std::log(white[j][j]);
    if (cost > least) break;
    least = cost;
    best = shrinkage;
  }
  return best;
}

// The principal axes of the columns of `points`, from the smaller of the two products.
Matrix axes_of(const Matrix& points) {
  const bool few = points.columns() < points.rows();
  const Spectrum found = spectrum(gram(few ? transpose(points) : points));
  const auto count = static_cast<std::size_t>(std::ranges::count_if(
      found.values, [&](double size) { return size > 1e-12 * found.values[0] + 1e-9; }));
  Matrix axes = found.vectors.block(0, 0, count, found.vectors.columns());
  if (!few) return axes;
  for (std::size_t k = 0; k < count; ++k) {
    for (double& weight : axes[k]) weight /= std::sqrt(found.values[k]);
  }
  return row_products(axes, points);
}

}  // namespace

std::vector<ClassFit> class_fits(const Matrix& lines, const Levels& classes, const Folds& folds,
                                 const Context& context) {
  const Matrix products = gram(lines);
  const double shrinkage = best_shrinkage(moments_without(0, lines, products, classes, folds),
                                          lines, classes, folds.held_out(0));
  std::vector<ClassFit> fits(folds.count());
  parallel_for(folds.count(), context.threads(), [&](std::size_t fold) {
    context.stop_if_cancelled();
    const Moments moments = moments_without(fold, lines, products, classes, folds);
    const Matrix white = whitener(moments.within, shrinkage);
    const Matrix axes = axes_of(product(white, moments.between));
    if (axes.rows() == 0) throw Skipped("the classes all have one mean");
    const Matrix directions = product(axes, white);
    const Matrix spread = product(directions, moments.within);
    Line within(directions.rows());
    for (std::size_t k = 0; k < directions.rows(); ++k) {
      within[k] = std::max(linear::dot(spread[k], directions[k]), 1e-6);
    }
    fits[fold] = {
        moments.counts, product(directions, moments.means), std::move(within),
        product(directions, from_centre(lines.columns_at(folds.held_out(fold)), moments.centre))};
  });
  return fits;
}

}  // namespace leaklab::information
