#include "information/gaussian_mixture.hpp"

#include <algorithm>
#include <numeric>

namespace leaklab::information {
namespace {

constexpr double kLeastShare = 1e-4;   // below this a row does not count for a component
constexpr double kLeastSpread = 1e-7;  // added to each variance, for columns that repeat others

// Its covariance is left as a sum, and its weight as a number of rows.
Component tallied(const Points& points, std::span<const double> shares) {
  Rows rows;
  for (std::size_t row = 0; row < shares.size(); ++row) {
    if (shares[row] > kLeastShare) rows.push_back(row);
  }
  Line weights = at(shares, rows);
  Component part{std::accumulate(weights.begin(), weights.end(), 0.0)};
  for (const Levels& category : points.categories) {
    const double made_up = 1 + real(category.size()) / 2;
    const double all = real(std::reduce(category.counts.begin(), category.counts.end()));
    Line counts;
    for (const std::size_t count : category.counts) counts.push_back(made_up * real(count) / all);
    for (const std::size_t row : rows) counts[category.of_row[row]] += shares[row];
    for (double& count : counts) count = std::log(count / (part.weight + made_up));
    part.log_shares.push_back(std::move(counts));
  }
  Matrix lines = points.lines.columns_at(rows);
  for (std::size_t k = 0; k < lines.rows(); ++k) {
    part.mean.push_back(linear::dot(lines[k], weights) / std::max(part.weight, kLeastShare));
  }
  for (double& weight : weights) weight = std::sqrt(weight);
  for (std::size_t k = 0; k < lines.rows(); ++k) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      lines[k][i] = (lines[k][i] - part.mean[k]) * weights[i];
    }
  }
  part.covariance = gram(lines);
  return part;
}

Mixture maximised(const Points& points, const Matrix& shares, double pull) {
  constexpr double kLeastRows = 3;
  Mixture mixture{.pull = pull};
  Matrix pooled(points.lines.rows(), points.lines.rows());
  double rows = 0;
  for (std::size_t k = 0; k < shares.rows(); ++k) {
    Component part = tallied(points, shares[k]);
    if (part.weight < kLeastRows && (k + 1 < shares.rows() || rows > 0)) continue;
    pooled.add(part.covariance);
    rows += part.weight;
    mixture.components.push_back(std::move(part));
  }
  for (Component& part : mixture.components) {
    part.covariance.add(pooled, pull / rows);
    part.covariance.scale(1 / (part.weight + pull));
    for (std::size_t k = 0; k < pooled.rows(); ++k) part.covariance[k][k] += kLeastSpread;
    part.weight /= rows;
  }
  return mixture;
}

Matrix hard_shares(std::span<const std::uint32_t> owners, std::size_t count) {
  Matrix shares(count, owners.size());
  for (std::size_t row = 0; row < owners.size(); ++row) shares[owners[row]][row] = 1;
  return shares;
}

// Each row goes to the nearest of centres that are drawn far apart (Arthur and Vassilvitskii 2007).
Matrix fresh_shares(const Points& points, std::size_t count, Random& random) {
  std::vector<std::uint32_t> owners(points.rows());
  Line nearest(points.rows(), 1e12);
  for (std::uint32_t k = 0; k < count; ++k) {
    double rest = random.uniform() * std::accumulate(nearest.begin(), nearest.end(), 0.0);
    std::size_t centre = 0;
    for (; centre + 1 < nearest.size() && rest > nearest[centre]; ++centre) rest -= nearest[centre];
    Component around;
    for (std::size_t i = 0; i < points.lines.rows(); ++i) {
      around.mean.push_back(points.lines[i][centre]);
    }
    Line distances = squared_lengths(around.centred(points.lines));
    for (const Levels& category : points.categories) {
      for (std::size_t row = 0; row < distances.size(); ++row) {
        distances[row] += category.of_row[row] == category.of_row[centre] ? 0 : 2;
      }
    }
    for (std::size_t row = 0; row < nearest.size(); ++row) {
      if (distances[row] >= nearest[row]) continue;
      nearest[row] = distances[row];
      owners[row] = k;
    }
  }
  return hard_shares(owners, count);
}

enum class Cut : bool { across, around };

// Halves the widest components: across their longest axis, or into a core and a shell.
Matrix split_shares(const Mixture& mixture, const Points& points, std::size_t more, Cut cut) {
  Matrix shares = mixture.beliefs(points).shares;
  std::vector<Spectrum> spectra;
  spectra.reserve(mixture.components.size());
  for (const Component& part : mixture.components) spectra.push_back(spectrum(part.covariance));
  Rows order(spectra.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t k) {
    return mixture.components[k].weight * spectra[k].values[0];
  });
  const std::size_t size = points.lines.rows();
  for (const std::size_t k : std::span(order).first(std::min(more, order.size()))) {
    const Matrix centred = mixture.components[k].centred(points.lines);
    Matrix axes = spectra[k].vectors.block(0, 0, cut == Cut::across ? 1 : size, size);
    for (std::size_t i = 0; i < axes.rows(); ++i) {
      for (double& weight : axes[i]) weight /= std::sqrt(std::max(spectra[k].values[i], 1e-12));
    }
    const Matrix along = product(axes, centred);
    const Line radii = squared_lengths(along);
    Line half(points.rows());
    for (std::size_t row = 0; row < half.size(); ++row) {
      const bool moves = cut == Cut::across ? along[0][row] > 0 : radii[row] > real(size) - 0.6;
      if (moves) std::swap(half[row], shares[k][row]);
    }
    shares.append(half);
  }
  return shares;
}

double likelihood_of(const Mixture& mixture, const Points& points) {
  return mean(mixture.beliefs(points).log_densities);
}

// With the pull under which the validation rows are likeliest.
Search tuned(const Mixture& mixture, const Points& training, const Points& validation) {
  const Matrix shares = mixture.beliefs(training).shares;
  const double size = real(training.lines.rows() + 1);
  Search best{mixture, -HUGE_VAL};
  for (const double pull : {0.2, size, 8 * size, 1e9}) {
    Mixture trial = maximised(training, shares, pull);
    const double likelihood = likelihood_of(trial, validation);
    if (likelihood > best.likelihood) best = {std::move(trial), likelihood};
  }
  return best;
}

// The best of three starts, after a few rounds each.
Mixture grown(const Mixture& mixture, const Points& points, std::size_t more, Random& random) {
  Mixture best = mixture;
  double likelihood = -HUGE_VAL;
  for (int start = 0; start < 3; ++start) {
    const Matrix shares =
        start < 2 && points.lines.rows() > 0
            ? split_shares(mixture, points, more, start == 0 ? Cut::across : Cut::around)
            : fresh_shares(points, mixture.components.size() + more, random);
    // Covariances that are nearly tied could never come apart.
    const double pull = std::min(mixture.pull, 8 * real(points.lines.rows() + 1));
    Mixture trial = maximised(points, shares, pull).refitted(points, 5);
    const double own = likelihood_of(trial, points);
    if (!(own > likelihood)) continue;
    likelihood = own;
    best = std::move(trial);
  }
  return best;
}

bool gains(const Mixture& larger, const Mixture& smaller, const Points& validation) {
  Terms gain = larger.beliefs(validation).log_densities;
  std::ranges::transform(gain, smaller.beliefs(validation).log_densities, gain.begin(),
                         std::minus<>());
  return mean(gain) > error_of_mean(gain) / 2 + 0.002;
}

// None unless `more` components make the validation rows likelier.
std::optional<Search> tried(const Search& so_far, std::size_t more, const Points& training,
                            const Points& validation, Random& random) {
  constexpr std::size_t kLeastCostly = 12;  // lines, from which a start must show its worth at once
  const Mixture start = grown(so_far.mixture, training, more, random);
  if (training.lines.rows() >= kLeastCostly &&
      tuned(start, training, validation).likelihood < so_far.likelihood) {
    return std::nullopt;
  }
  Search trial = tuned(start.refitted(training, 25), training, validation);
  if (!gains(trial.mixture, so_far.mixture, validation)) return std::nullopt;
  return trial;
}

}  // namespace

Points Points::at(const Rows& rows) const {
  Points part{lines.columns_at(rows)};
  for (const Levels& category : categories) {
    Levels& levels = part.categories.emplace_back(Levels{{}, category.counts});
    for (const std::size_t row : rows) levels.of_row.push_back(category.of_row[row]);
  }
  return part;
}

Matrix Component::centred(Matrix lines) const {
  for (std::size_t k = 0; k < lines.rows(); ++k) {
    for (double& value : lines[k]) value -= mean[k];
  }
  return lines;
}

Beliefs Mixture::beliefs(const Points& points) const {
  return beliefs(points, {0, points.lines.rows(), 0, points.categories.size()});
}

Beliefs Mixture::beliefs(const Points& points, const Margin& margin) const {
  const std::size_t first = margin.first_line;
  const Matrix lines = points.lines.block(first, 0, margin.lines, points.rows());
  Beliefs found{Matrix(components.size(), points.rows()), Terms(points.rows(), -HUGE_VAL)};
  for (std::size_t k = 0; k < components.size(); ++k) {
    const Component& part = components[k];
    const std::optional<Matrix> whitening =
        inverse_cholesky(part.covariance.block(first, first, margin.lines, margin.lines));
    if (!whitening) throw Skipped("a component of the mixture has no spread");
    const Matrix white = product(*whitening, lines);
    const std::span<double> logs = found.shares[k];
    double constant = std::log(part.weight);
    for (std::size_t i = 0; i < margin.lines; ++i) {
      constant += std::log((*whitening)[i][i]);
      const double centre =
          linear::dot((*whitening)[i], std::span(part.mean).subspan(first, margin.lines));
      for (std::size_t row = 0; row < logs.size(); ++row)
        logs[row] -= square(white[i][row] - centre) / 2;
    }
    for (std::size_t i = margin.first_category; i < margin.first_category + margin.categories;
         ++i) {
      for (std::size_t row = 0; row < logs.size(); ++row) {
        logs[row] += part.log_shares[i][points.categories[i].of_row[row]];
      }
    }
    for (std::size_t row = 0; row < logs.size(); ++row) {
      logs[row] += constant;
      found.log_densities[row] = std::max(found.log_densities[row], logs[row]);
    }
  }
  Line sums(points.rows());
  for (std::size_t k = 0; k < components.size(); ++k) {
    for (std::size_t row = 0; row < sums.size(); ++row) {
      const double below = found.shares[k][row] - found.log_densities[row];
      sums[row] += found.shares[k][row] = below < -20 ? 0 : std::exp(below);
    }
  }
  for (std::size_t k = 0; k < components.size(); ++k) {
    for (std::size_t row = 0; row < sums.size(); ++row) found.shares[k][row] /= sums[row];
  }
  for (std::size_t row = 0; row < sums.size(); ++row)
    found.log_densities[row] += std::log(sums[row]);
  return found;
}

Mixture Mixture::refitted(const Points& points, int rounds) const {
  Mixture mixture = *this;
  double before = -HUGE_VAL;
  for (int round = 0; round < rounds; ++round) {
    const Beliefs found = mixture.beliefs(points);
    mixture = maximised(points, found.shares, pull);
    const double likelihood = mean(found.log_densities);
    if (std::abs(likelihood - before) < 5e-4 * (1 + real(points.lines.rows()) / 10) ||
        components.size() == 1)
      break;
    before = likelihood;
  }
  return mixture;
}

Search start_search(const Points& training, const Points& validation) {
  constexpr std::size_t kMostStarts = 32;
  Levels classes{std::vector<std::uint32_t>(training.rows()), {training.rows()}};
  const double pull = real(training.lines.rows() + 1);
  const Mixture one = maximised(training, hard_shares(classes.of_row, 1), pull);
  Search search{one, likelihood_of(one, validation)};
  for (const Levels& category : training.categories) {
    Levels finer = crossed(classes, category);
    if (finer.size() <= kMostStarts) classes = std::move(finer);
  }
  if (classes.size() == 1 || training.categories.size() > 2 || training.lines.rows() == 0)
    return search;
  const Search each = tuned(maximised(training, hard_shares(classes.of_row, classes.size()), pull),
                            training, validation);
  return gains(each.mixture, one, validation) ? each : search;
}

void continue_search(Search& search, const Points& training, const Points& validation,
                     std::size_t most, Context& context) {
  while (!search.finished && search.mixture.components.size() < most) {
    context.stop_if_cancelled();
    const std::size_t size = search.mixture.components.size();
    std::optional<Search> larger =
        tried(search, size / 2 + 1, training, validation, context.random());
    if (!larger && size >= 4) larger = tried(search, 1, training, validation, context.random());
    if (larger) search = std::move(*larger);
    search.finished = search.mixture.components.size() <= size;
  }
}

}  // namespace leaklab::information
