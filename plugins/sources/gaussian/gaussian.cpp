// Jointly normal S and X with mean zero: I(S;X) = ½ ln(det Σ_X / det Σ_X|S).
// By default each of `dim` standard normal columns of S has one partner in X, with correlation
// `rho`, so I(S;X) = -½ dim ln(1 - rho²). `covariance` gives any other law.
#include <Eigen/Cholesky>
#include <leaklab/plugin.hpp>

namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using namespace leaklab;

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
    const Eigen::LLT<MatrixXd> cholesky(law_);
    if (cholesky.info() != Eigen::Success) {
      throw BadInput("\"covariance\" must be positive definite");
    }
    factor_ = cholesky.matrixL();
  }

  void draw(std::size_t rows, const SampleBuilder& sample, Context& context) const {
    const auto secret = add_columns(sample.secret, "s", dim_, rows);
    auto columns = add_columns(sample.data, "x", data_dim(), rows);
    columns.insert(columns.begin(), secret.begin(), secret.end());
    Eigen::VectorXd normals(factor_.rows());
    for (std::size_t row = 0; row < rows; ++row) {
      for (Index i = 0; i < normals.size(); ++i) {
        normals[i] = context.random().normal();
        columns[i][row] = mix(normals, i);
      }
    }
  }

  void draw_given(FrameView secret, const FrameBuilder& data, Context& context) const {
    if (secret.columns() != static_cast<std::size_t>(dim_)) {
      throw BadInput("the secret must have " + std::to_string(dim_) + " columns");
    }
    const auto columns = add_columns(data, "x", data_dim(), secret.rows());
    Eigen::VectorXd normals(factor_.rows());
    for (std::size_t row = 0; row < secret.rows(); ++row) {
      // Recover the normals that gave this secret, and draw the rest afresh.
      for (Index i = 0; i < dim_; ++i) {
        normals[i] = 0;
        normals[i] = (secret[i][row] - mix(normals, i)) / factor_(i, i);
      }
      for (Index i = dim_; i < normals.size(); ++i) {
        normals[i] = context.random().normal();
        columns[i - dim_][row] = mix(normals, i);
      }
    }
  }

  double information() const {
    const Eigen::LLT<MatrixXd> data(MatrixXd(law_.bottomRightCorner(data_dim(), data_dim())));
    return data.matrixLLT().diagonal().array().log().sum() -
           factor_.diagonal().tail(data_dim()).array().log().sum();
  }

  Frame covariance() const {
    Frame matrix;
    for (Index i = 0; i < law_.cols(); ++i) {
      matrix.add(std::to_string(i), {law_.col(i).begin(), law_.col(i).end()});
    }
    return matrix;
  }

 private:
  Index data_dim() const { return law_.rows() - dim_; }

  double mix(const Eigen::VectorXd& normals, Index i) const {
    return factor_.row(i).head(i + 1).dot(normals.head(i + 1));
  }

  static std::vector<std::span<double>> add_columns(const FrameBuilder& frame,
                                                    const std::string& prefix, Index count,
                                                    std::size_t rows) {
    std::vector<std::span<double>> columns;
    for (Index i = 1; i <= count; ++i) {
      columns.push_back(frame.add(prefix + std::to_string(i), rows));
    }
    return columns;
  }

  MatrixXd paired_covariance(double rho) const {
    MatrixXd matrix = MatrixXd::Identity(2 * dim_, 2 * dim_);
    for (Index i = 0; i < dim_; ++i) matrix(i, dim_ + i) = matrix(dim_ + i, i) = rho;
    return matrix;
  }

  MatrixXd checked_covariance(const std::vector<std::vector<double>>& rows) const {
    const auto size = static_cast<Index>(rows.size());
    if (size <= dim_) throw BadInput("\"covariance\" needs more rows than \"dim\"");
    MatrixXd matrix(size, size);
    for (Index i = 0; i < size; ++i) {
      if (rows[i].size() != rows.size()) throw BadInput("\"covariance\" must be square");
      for (Index j = 0; j < size; ++j) matrix(i, j) = rows[i][j];
    }
    if (!matrix.isApprox(matrix.transpose())) throw BadInput("\"covariance\" must be symmetric");
    return matrix;
  }

  std::optional<double> rho_;
  Index dim_ = 1;
  std::optional<std::vector<std::vector<double>>> given_;
  MatrixXd law_;
  Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> factor_;
};

}  // namespace

LEAKLAB_SOURCE(Gaussian)
