#include "view.hpp"

#include <algorithm>
#include <functional>
#include <leaklab/parallel.hpp>

#include "harmonics.hpp"
#include "tally/blocks.hpp"

namespace leaklab::information {
namespace {

constexpr std::size_t kMostPairs = 128;
constexpr std::size_t kPruningRows = 2000;

struct Singular {
  Line squares;
  Matrix left;
  Matrix right;
};

// All squared singular values, and the vectors of as many as `count` then asks for.
Singular singular(const Matrix& matrix, const std::function<std::size_t(const Line&)>& count) {
  if (matrix.rows() > matrix.columns()) {
    Singular turned = singular(transpose(matrix), count);
    std::swap(turned.left, turned.right);
    return turned;
  }
  const Spectrum found = spectrum(gram(matrix));
  Singular result{found.values, found.vectors.block(0, 0, count(found.values), matrix.rows()), {}};
  result.right = product(result.left, matrix);
  for (std::size_t k = 0; k < result.right.rows(); ++k) {
    for (double& weight : result.right[k]) weight /= std::sqrt(std::max(found.values[k], 1e-300));
  }
  return result;
}

// Whether the rows' squared lengths vary much more than a Gaussian law lets them.
bool uneven(const Matrix& lines) {
  const double size = real(lines.rows());
  const double expected = 2 * size * (1 - size / real(lines.columns()));
  return tally::variance(squared_lengths(lines)) > 1.5 * expected;
}

Matrix identity(std::size_t size, double value) {
  Matrix matrix(size, size);
  for (std::size_t k = 0; k < size; ++k) matrix[k][k] = value;
  return matrix;
}

// Whether the values spread evenly, as a normal law's do, and lie in no ties or clumps.
bool is_smooth(const Matrix& lines) {
  for (std::size_t k = 0; k < lines.rows(); ++k) {
    const Variable line("", lines[k], false);
    if (!line.continuous() || line.normality() < 0.98) return false;
  }
  return true;
}

// As many other folds, each of which takes alike from all of these. Blocks stay whole.
std::vector<Rows> dealt_in_turn(const Folds& folds) {
  const Blocks& blocks = folds.blocks();
  std::vector<Rows> dealt(folds.count());
  for (std::size_t row = 0, turn = 0; row < folds.rows(); ++row) {
    if (row > 0 && (blocks.empty() || blocks.of_row[row] != blocks.of_row[row - 1])) ++turn;
    dealt[turn % dealt.size()].push_back(row);
  }
  return dealt;
}

void write(const Matrix& lines, const Rows& rows, Matrix& out) {
  for (std::size_t k = 0; k < lines.rows(); ++k) {
    for (std::size_t i = 0; i < rows.size(); ++i) out[k][rows[i]] = lines[k][i];
  }
}

}  // namespace

View::View(const Basis& a, const Basis& b, std::size_t a_size, std::size_t b_size,
           const Blocks& blocks)
    : a_(a.lines.block(0, 0, a_size, a.lines.columns())),
      b_(b.lines.block(0, 0, b_size, b.lines.columns())),
      products_(row_products(a_, b_)),
      rows_(tally::effective_count(blocks, a_.columns())) {
  const double rows = real(a_.columns());
  // Rows that are long on both sides at once make chance correlations larger.
  const double together = linear::dot(squared_lengths(a_), squared_lengths(b_)) / rows -
                          2 * linear::dot(products_.values(), products_.values()) / square(rows);
  rows_ /= std::max(together / real(a_size * b_size), 1.0);
  if (rows_ > 1.25 * real(a_size + b_size) + 3) find_pairs();
}

// A true squared correlation r shows as r (1 - c + c / r) (1 - d + d / r), where c and d are the
// sides' lines for each row (Bao, Hu, Pan and Zhou 2019).
double View::true_square(double seen) const {
  const double free_rows = rows_ - real(pairs());
  const double c = real(a_.rows() - pairs()) / free_rows;
  const double d = real(b_.rows() - pairs()) / free_rows;
  const double linear = seen - c * (1 - d) - d * (1 - c);
  const double root = square(linear) - 4 * (1 - c) * (1 - d) * c * d;
  if (linear <= 0 || root < 0) return 0;
  return std::min((linear + std::sqrt(root)) / (2 * (1 - c) * (1 - d)), 1 - 1e-12);
}

void View::find_pairs() {
  // The largest squared correlation of noise (Wachter 1980), with room for its spread.
  const auto edge = [&](std::size_t found) {
    const double room = 0.75 * std::pow(real(std::min(a_.rows(), b_.rows()) - found), -1.0 / 6);
    const auto share = [&](const Matrix& side) {
      return std::min(square(std::sqrt(real(side.rows() - found)) + room) / (rows_ - real(found)),
                      1.0);
    };
    const double angle = std::asin(std::sqrt(share(a_))) + std::asin(std::sqrt(share(b_)));
    return angle < 1.5 ? square(std::sin(angle)) : HUGE_VAL;
  };
  Matrix correlations = products_;
  correlations.scale(1 / real(a_.columns()));
  Singular found = singular(correlations, [&](const Line& squares) {
    std::size_t count = 0;
    while (count < std::min(squares.size(), kMostPairs) && squares[count] > edge(count)) ++count;
    return count;
  });
  a_directions_ = std::move(found.left);
  b_directions_ = std::move(found.right);
  squares_ = found.squares;
  squares_.resize(a_directions_.rows());

  const std::size_t rows = std::min(a_.columns(), kPruningRows);
  const NewPairs fresh = without_harmonics(product(a_directions_, a_.block(0, 0, a_.rows(), rows)),
                                           product(b_directions_, b_.block(0, 0, b_.rows(), rows)));
  curved_ = !fresh.all_new(pairs()) || (uneven(a_) && uneven(b_));
  for (std::size_t i = 0; i < fresh.places.size(); ++i) {
    // A pair that a few far rows make has little in its ranks.
    const double left = square(rank_correlation(fresh.a[i], fresh.b[i]));
    const bool whole = fresh.novelty[i] > 0.9 && left > 0.8 * squares_[fresh.places[i]];
    curved_ = curved_ || !whole;
    value_ += pair_information(whole ? square_of(fresh.places[i]) : true_square(left));
  }
  value_ -= square(real(fresh.places.size())) / (2 * rows_);
  if (curved_ || rows_ < 0.97 * real(a_.columns())) return;
  double total = -gaussian_optimism(a_.rows(), b_.rows(), a_.columns());
  for (const double seen : found.squares) total += pair_information(std::min(seen, 1 - 1e-12));
  const auto free_rows = a_.columns() - (a_.rows() + b_.rows()) / 2;
  if (total - value_ > 3 * null_spread(real(a_.rows() * b_.rows()), free_rows))
    diffuse_ = total - value_;
  value_ += diffuse_;
}

double View::noise() const {
  const double weights = diffuse_ > 0 ? real(a_.rows() * b_.rows())
                                      : 2 * real(pairs() * (a_.rows() + b_.rows() - 2 * pairs()));
  return std::sqrt(weights / 2) / std::max(rows_ - real(a_.rows() + b_.rows()) / 2, 1.0);
}

View View::best(const Basis& a, const Basis& b, const Folds& folds, const Context& context) {
  const auto start = [](const Basis& side) {
    return std::min(side.leading > 0 ? side.leading : 4, side.lines.rows());
  };
  // The last step takes in what would be left over.
  const auto grown = [](const Basis& side, std::size_t size) {
    const std::size_t next = std::max<std::size_t>(5 * size / 2, 8);
    return 3 * next > 2 * side.lines.rows() ? side.lines.rows() : next;
  };
  std::size_t a_size = start(a);
  std::size_t b_size = start(b);
  View chosen(a, b, a_size, b_size, folds.blocks());
  while (a_size < a.lines.rows() || b_size < b.lines.rows()) {
    context.stop_if_cancelled();
    a_size = grown(a, a_size);
    b_size = grown(b, b_size);
    View larger(a, b, a_size, b_size, folds.blocks());
    // The smallest components of a curved side lie in a few rows, and would show anything.
    if (larger.rows_ < std::min(0.85 * chosen.rows_, 0.6 * real(folds.rows())) && larger.curved_)
      break;
    const double clear = larger.diffuse_ > 0 ? 3 : 2;
    if (larger.value_ > 1.01 * chosen.value_ + clear * larger.noise()) chosen = std::move(larger);
  }
  return chosen;
}

std::pair<Matrix, Matrix> View::projected(const Rows& rows) const {
  const Matrix a = a_.columns_at(rows);
  const Matrix b = b_.columns_at(rows);
  const auto moments_without = [&](const Matrix& held) {
    // The little extra is a ridge, for a line that lies in this fold alone.
    Matrix moments = identity(held.rows(), 1.0001 * real(a_.columns()));
    moments.add(gram(held), -1);
    return moments;
  };
  const Matrix a_moments = moments_without(a);
  const Matrix b_moments = moments_without(b);
  const std::optional<Matrix> a_white = inverse_cholesky(a_moments);
  const std::optional<Matrix> b_white = inverse_cholesky(b_moments);
  if (!a_white || !b_white) throw Skipped("latent cannot tell these columns apart");
  Matrix products = products_;
  products.add(row_products(a, b), -1);
  const Singular found = singular(product(*a_white, row_products(products, *b_white)),
                                  [&](const Line& /*squares*/) { return pairs(); });
  // The fold's directions are turned, within their span, to match those of all rows.
  const auto turned = [&](const Matrix& own, const Matrix& common, const Matrix& moments,
                          const Matrix& held) {
    // Pairs that span a side leave nothing to fit, and rounding errors would only split its ties.
    if (held.rows() == pairs()) return product(common, held);
    return product(product(row_products(product(common, moments), own), own), held);
  };
  return {turned(product(found.left, *a_white), a_directions_, a_moments, a),
          turned(product(found.right, *b_white), b_directions_, b_moments, b)};
}

std::pair<Matrix, Matrix> View::held_out(const Folds& folds, const Context& context) const {
  // One fit keeps pairs of like strength matched, so it serves both sides where it can.
  const bool together =
      is_smooth(product(a_directions_, a_)) || is_smooth(product(b_directions_, b_));
  const std::vector<Rows> across = dealt_in_turn(folds);
  std::pair result{Matrix(pairs(), folds.rows()), Matrix(pairs(), folds.rows())};
  parallel_for(folds.count(), context.threads(), [&](std::size_t fold) {
    context.stop_if_cancelled();
    const Rows rows = folds.held_out(fold);
    const Rows& of_b = together ? rows : across[fold];
    const auto [a, b] = projected(rows);
    write(a, rows, result.first);
    write(together ? b : projected(of_b).second, of_b, result.second);
  });
  return result;
}

}  // namespace leaklab::information
