#include "linear_program.hpp"

#include <ClpFactorization.hpp>
#include <ClpSimplex.hpp>

#include <stdexcept>
#include <string>

namespace leaklab::optimal {
namespace {

void add_columns(ClpSimplex& model, const std::vector<Column>& columns) {
  std::vector<CoinBigIndex> starts{0};
  std::vector<int> rows;
  std::vector<double> values;
  std::vector<double> profits;
  for (const Column& column : columns) {
    for (const auto& [row, value] : column.entries) {
      rows.push_back(static_cast<int>(row));
      values.push_back(value);
    }
    starts.push_back(static_cast<CoinBigIndex>(rows.size()));
    profits.push_back(column.profit);
  }
  // With no bounds given, an amount is non-negative.
  model.addColumns(static_cast<int>(columns.size()), nullptr, nullptr, profits.data(),
                   starts.data(), rows.data(), values.data());
}

std::string failure_of(const ClpSimplex& model) {
  if (model.isProvenPrimalInfeasible()) return "has no solution";
  if (model.isProvenDualInfeasible()) return "is unbounded";
  return model.isIterationLimitReached() ? "reached its limit of pivots" : "lost its precision";
}

}  // namespace

double surplus(const Column& column, const std::vector<double>& prices) {
  double left = column.profit;
  for (const auto& [row, value] : column.entries) left -= prices[row] * value;
  return left;
}

LinearProgram::LinearProgram(const std::vector<double>& totals, int most_pivots)
    : model_(std::make_unique<ClpSimplex>()) {
  model_->setLogLevel(0);
  model_->loadProblem(0, static_cast<int>(totals.size()), nullptr, nullptr, nullptr, nullptr,
                      nullptr, nullptr, totals.data(), totals.data());
  model_->setOptimizationDirection(-1);
  model_->setMaximumIterations(most_pivots);
  model_->scaling(0);  // so that the tolerances are in probabilities and nats
  model_->setPrimalTolerance(1e-10);
  model_->setDualTolerance(1e-9);
  // Clp fines a missed total, and calls the program infeasible if paying is best. Its own guess can
  // be below the price of a tight budget. Here a miss by the tolerance costs 100, above any profit.
  model_->setInfeasibilityCost(1e12);
  // Dense blocks would go to LAPACK, whose rounding depends on its threads.
  model_->factorization()->setDenseThreshold(0);
}

LinearProgram::~LinearProgram() = default;

Optimum LinearProgram::improve(const std::vector<Column>& offers) {
  add_columns(*model_, offers);
  columns_.insert(columns_.end(), offers.begin(), offers.end());
  model_->primal();  // initialSolve() would take over SIGINT
  if (!model_->isProvenOptimal()) {
    throw std::runtime_error("the linear program " + failure_of(*model_));
  }
  Optimum best;
  std::vector<int> unused;
  for (int i = 0; i < model_->numberColumns(); ++i) {
    if (model_->getColumnStatus(i) == ClpSimplex::basic) {
      best.basis.push_back(std::move(columns_[i]));
      best.amounts.push_back(model_->getColSolution()[i]);
    } else {
      unused.push_back(i);
    }
  }
  best.prices.assign(model_->getRowPrice(), model_->getRowPrice() + model_->numberRows());
  model_->deleteColumns(static_cast<int>(unused.size()), unused.data());
  columns_ = best.basis;
  return best;
}

}  // namespace leaklab::optimal
