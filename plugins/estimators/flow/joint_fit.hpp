// The maps of both sides, trained together so that their outputs are jointly Gaussian (Butakov et
// al. 2024). The Jacobians cancel in the density ratio, which is then that Gaussian law's.
#pragma once

#include <leaklab/context.hpp>

#include "autoregressive.hpp"
#include "information/problem.hpp"

namespace leaklab::information {

class JointFit {
 public:
  // Borrows `lines`: A's and then B's, standardised.
  JointFit(const Matrix& lines, std::size_t a_size, const FlowShape& shape, Random random);

  // Keeps the maps that do best on the validation rows. Tells whether they beat the identity there.
  bool train(const Folds::Parts& parts, std::size_t most_steps, const Context& context);

  // All rows, through the kept maps.
  Matrix mapped();

 private:
  using Version = Autoregressive::Version;

  Matrix mapped(const Rows& rows, Version version, Line& stretches);
  Terms log_densities(const Folds::Parts& parts, Version version);
  void step(const Rows& batch, double rate);

  const Matrix& lines_;
  std::size_t a_size_;
  Random random_;
  Autoregressive a_;
  Autoregressive b_;
  Matrix covariance_;  // a running mean over batches
};

}  // namespace leaklab::information
