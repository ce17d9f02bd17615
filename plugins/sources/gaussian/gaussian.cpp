// Jointly normal S and X with mean zero: I(S;X) = ½ ln(det Σ_X / det Σ_X|S).
// By default each of `dim` standard normal columns of S has one partner in X, with correlation
// `rho`, so I(S;X) = -½ dim ln(1 - rho²). `covariance` gives any other law.
#include <leaklab/plugin.hpp>

#include "linear/matrix.hpp"

namespace {

using namespace leaklab;
using linear::Matrix;

class Gaussian {
 public:
  static constexpr auto name = "gaussian";
  static constexpr auto summary = "Jointly normal secret and data, with known information";

  void declare(Parameters& parameters) {
    parameters.add("rho", rho_, "Correlation within each pair of columns; 0.8 unless set")
        .above(-1)
        .below(1);
    parameters.add("dim", dim_, "Columns of S and, without `covariance`, of X")
        .at_least(1)
        .at_most(1000);
    parameters.add("covariance", given_,
                   "In place of `rho`: the covariance of (S, X), whose first `dim` rows are S");
  }

  void start(Context& /*context*/) {
    if (given_ && rho_) throw BadInput("set either \"rho\" or \"covariance\", not both");
    law_ = given_ ? checked_covariance(*given_) : paired_covariance(rho_.value_or(0.8));
    factor_ = factor_of(law_);
  }

  void draw(std::size_t rows, const SampleBuilder& sample, Context& context) const {
    const auto secret = add_columns(sample.secret, "s", dim_, rows);
    auto columns = add_columns(sample.data, "x", data_dim(), rows);
    columns.insert(columns.begin(), secret.begin(), secret.end());
    std::vector<double> normals(factor_.rows());
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t i = 0; i < normals.size(); ++i) {
        normals[i] = context.random().normal();
        columns[i][row] = mix(normals, i);
      }
    }
  }

  void draw_given(FrameView secret, const FrameBuilder& data, Context& context) const {
    if (secret.columns() != dim_) {
      throw BadInput("the secret must have " + std::to_string(dim_) + " columns");
    }
    const auto columns = add_columns(data, "x", data_dim(), secret.rows());
    std::vector<double> normals(factor_.rows());
    for (std::size_t row = 0; row < secret.rows(); ++row) {
      // Recover the normals that gave this secret, and draw the rest afresh.
      for (std::size_t i = 0; i < dim_; ++i) {
        normals[i] = 0;
        normals[i] = (secret[i][row] - mix(normals, i)) / factor_[i][i];
      }
      for (std::size_t i = dim_; i < normals.size(); ++i) {
        normals[i] = context.random().normal();
        columns[i - dim_][row] = mix(normals, i);
      }
    }
  }

  double information() const {
    const Matrix data = factor_of(law_.block(dim_, dim_, data_dim(), data_dim()));
    double nats = 0;
    for (std::size_t i = 0; i < data_dim(); ++i) {
      nats += std::log(data[i][i]) - std::log(factor_[dim_ + i][dim_ + i]);
    }
    return nats;
  }

  Frame covariance() const {
    Frame matrix;
    for (std::size_t i = 0; i < law_.rows(); ++i) {
      matrix.add(std::to_string(i), {law_[i].begin(), law_[i].end()});
    }
    return matrix;
  }

 private:
  std::size_t data_dim() const { return law_.rows() - dim_; }

  static Matrix factor_of(const Matrix& law) {
    if (std::optional<Matrix> factor = cholesky(law)) return std::move(*factor);
    throw BadInput("\"covariance\" must be positive definite");
  }

  double mix(std::span<const double> normals, std::size_t i) const {
    return linear::dot(factor_[i].first(i + 1), normals.first(i + 1));
  }

  static std::vector<std::span<double>> add_columns(const FrameBuilder& frame,
                                                    const std::string& prefix, std::size_t count,
                                                    std::size_t rows) {
    std::vector<std::span<double>> columns;
    for (std::size_t i = 1; i <= count; ++i) {
      columns.push_back(frame.add(prefix + std::to_string(i), rows));
    }
    return columns;
  }

  Matrix paired_covariance(double rho) const {
    Matrix matrix(2 * dim_, 2 * dim_);
    for (std::size_t i = 0; i < 2 * dim_; ++i) {
      matrix[i][i] = 1;
      matrix[i][(i + dim_) % (2 * dim_)] = rho;
    }
    return matrix;
  }

  Matrix checked_covariance(const std::vector<std::vector<double>>& rows) const {
    if (rows.size() <= dim_) throw BadInput("\"covariance\" needs more rows than \"dim\"");
    Matrix matrix;
    for (const std::vector<double>& row : rows) {
      if (row.size() != rows.size()) throw BadInput("\"covariance\" must be square");
      matrix.append(row);
    }
    Matrix skew = transpose(matrix);
    std::ranges::transform(skew.values(), matrix.values(), skew.values().begin(), std::minus());
    if (!(linear::dot(skew.values(), skew.values()) <=
          1e-24 * linear::dot(matrix.values(), matrix.values()))) {
      throw BadInput("\"covariance\" must be symmetric");
    }
    return matrix;
  }

  std::optional<double> rho_;
  std::size_t dim_ = 1;
  std::optional<std::vector<std::vector<double>>> given_;
  Matrix law_;
  Matrix factor_;
};

}  // namespace

LEAKLAB_SOURCE(Gaussian)
