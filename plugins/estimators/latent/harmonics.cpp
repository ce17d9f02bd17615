#include "harmonics.hpp"

#include <algorithm>
#include <utility>

#include "information/ellipse.hpp"

namespace leaklab::information {
namespace {

constexpr std::size_t kMostSquared = 24;
constexpr std::size_t kMostCubed = 12;
constexpr std::size_t kPatience = 40;  // pairs dropped one after another, before the rest are too
constexpr double kLeastNovelty = 0.3;

Line scores_of(std::span<const double> line) { return standardised(columns::normal_scores(line)); }

// Hermite products of the kept coordinates, which are orthonormal if those are Gaussian.
class Polynomials {
 public:
  explicit Polynomials(std::size_t rows) : kept_(0, rows), lengths_(rows) {}

  [[nodiscard]] const Matrix& kept() const { return kept_; }

  void keep(const Line& line) {
    kept_.append(line);
    const std::size_t last = kept_.rows() - 1;
    for (std::size_t i = 0; i <= last && last < kMostSquared; ++i) {
      add_product({i, last});
      for (std::size_t j = i; j <= last && last < kMostCubed; ++j) add_product({i, j, last});
    }
    if (last < kMostCubed) add_product({last, last, last, last});
    if (last < kMostCubed) add_product({last, last, last, last, last});
  }

  // Takes from a standardised line what they predict, and gives the share of it that is new.
  double strip(Line& line) const {
    const double rows = real(line.size());
    for (std::size_t k = 0; k < kept_.rows(); ++k) subtract(kept_[k], line);
    double novelty = linear::dot(line, line) / rows;
    for (int round = 0; round < 3 && novelty > kLeastNovelty && !features_.empty(); ++round) {
      // Each row's own part is left out of its prediction.
      Line predicted(line.size());
      for (const Line& feature : features_) {
        const double weight = linear::dot(feature, line) / rows;
        for (std::size_t row = 0; row < line.size(); ++row) predicted[row] += weight * feature[row];
      }
      Line products(line.size());
      for (std::size_t row = 0; row < line.size(); ++row) {
        predicted[row] -= line[row] * lengths_[row] / rows;
        products[row] = predicted[row] * line[row];
      }
      if (mean(products) < 0.02 + 4 * error_of_mean(products)) break;
      subtract(predicted, line);
      // With many features the prediction is noisy, and the mean product tells more truly.
      novelty =
          std::min(linear::dot(line, line) / rows, round == 0 ? novelty - mean(products) : novelty);
    }
    return novelty;
  }

 private:
  static void subtract(std::span<const double> feature, Line& line) {
    const double weight = linear::dot(feature, line) / linear::dot(feature, feature);
    for (std::size_t row = 0; row < line.size(); ++row) line[row] -= weight * feature[row];
  }

  // `factors` ascend.
  void add_product(const Rows& factors) {
    Line feature(kept_.columns(), 1.0);
    for (auto first = factors.begin(); first != factors.end();) {
      const auto degree = std::count(first, factors.end(), *first);
      for (std::size_t row = 0; row < feature.size(); ++row) {
        const double x = std::clamp(kept_[*first][row], -3.5, 3.5);
        double before = 1;
        double value = x;
        for (int order = 1; order < degree; ++order) {
          before = std::exchange(value, x * value - order * before);
        }
        feature[row] *= value;
      }
      first += degree;
    }
    feature = standardised(feature);
    for (std::size_t row = 0; row < feature.size(); ++row) lengths_[row] += square(feature[row]);
    features_.push_back(std::move(feature));
  }

  Matrix kept_;
  std::vector<Line> features_;
  Line lengths_;
};

}  // namespace

bool NewPairs::all_new(std::size_t given) const {
  return places.size() == given &&
         std::ranges::all_of(novelty, [](double share) { return share > 0.9; });
}

double rank_correlation(std::span<const double> left, std::span<const double> right) {
  return linear::dot(scores_of(left), scores_of(right)) / real(left.size());
}

Rows adding_pairs(const Matrix& a, const Matrix& b) {
  constexpr std::size_t kMostMisses = 6;
  const std::size_t rows = std::min(a.columns(), kLargestBlock);
  Rows kept;
  Matrix of_a;
  Matrix of_b;
  double best = 0;
  for (std::size_t j = 0, misses = 0; j < a.rows() && misses < kMostMisses; ++j) {
    const Line left = scores_of(a[j].first(rows));
    const Line right = scores_of(b[j].first(rows));
    Matrix lines = of_a;
    lines.append(left);
    lines.append(of_b);
    lines.append(right);
    const Ellipse law(lines, kept.size() + 1, second_moments(lines, Line(rows, 1.0)));
    const double nats = mean(checked(law).terms);
    const double own =
        pair_information(std::min(square(linear::dot(left, right) / real(rows)), 1 - 1e-12));
    if (!kept.empty() && nats - best < own / 2) {
      ++misses;
      continue;
    }
    misses = 0;
    best = nats;
    kept.push_back(j);
    of_a.append(left);
    of_b.append(right);
  }
  return kept;
}

NewPairs without_harmonics(const Matrix& a, const Matrix& b) {
  Polynomials of_a(a.columns());
  Polynomials of_b(a.columns());
  NewPairs pairs;
  for (std::size_t j = 0, dropped = 0; j < a.rows() && dropped < kPatience; ++j) {
    Line left = standardised(a[j]);
    Line right = standardised(b[j]);
    // A pair is old only if it is so on both sides.
    const double both = std::max(of_a.strip(left), of_b.strip(right));
    if (both < kLeastNovelty) {
      ++dropped;
      continue;
    }
    dropped = 0;
    of_a.keep(standardised(left));
    of_b.keep(standardised(right));
    pairs.places.push_back(j);
    pairs.novelty.push_back(both);
  }
  pairs.a = of_a.kept();
  pairs.b = of_b.kept();
  return pairs;
}

}  // namespace leaklab::information
