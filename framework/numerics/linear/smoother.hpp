// Ridge regression on linear terms and Gaussian bumps, whose width and penalty are chosen for each
// target by generalised cross-validation (Golub, Heath and Wahba 1979).
#pragma once

#include <leaklab/frame.hpp>
#include <leaklab/random.hpp>

#include "columns/column.hpp"
#include "linear/matrix.hpp"

namespace leaklab::linear {

class Smoother {
 public:
  // `alike` rows count as one in choosing how closely to fit.
  Smoother(FrameView inputs, Random& random, double alike = 1);

  struct Fit {
    std::vector<double> values;  // of each row
    double shrinkage = 1;        // how much smaller the residuals are than those of new rows
  };

  // The penalty is `leniency` times the best one: below 1, the fit has less bias and more noise.
  Fit fit(columns::Values target, double leniency = 1) const;

 private:
  struct Basis {
    double width;
    Matrix features;  // of the rows that it learns from
    Spectrum moments;

    double size(std::size_t direction) const { return std::max(moments.values[direction], 0.0); }
    Matrix along(const Matrix& target) const;  // its products with each direction
    double freedom(double penalty) const;
  };

  Matrix features(std::span<const std::size_t> rows, double width) const;

  std::size_t rows_;
  double alike_;
  columns::Table lines_;   // the linear terms
  columns::Table places_;  // the coordinates in which bumps lie
  std::vector<std::size_t> taught_;
  std::vector<Basis> bases_;
};

}  // namespace leaklab::linear
