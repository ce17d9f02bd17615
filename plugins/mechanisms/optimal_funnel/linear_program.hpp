// A linear program whose columns arrive over time, solved by COIN-OR Clp.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

class ClpSimplex;

namespace leaklab::optimal {

struct Entry {
  std::size_t row;
  double value;
};

struct Column {
  std::vector<Entry> entries{};
  double profit = 0;
};

struct Optimum {
  std::vector<Column> basis;
  std::vector<double> amounts;
  // The dual solution. A column would help if its profit exceeds its entries at these prices.
  std::vector<double> prices;
};

// Maximises the profit of non-negative amounts of columns that add up to `totals`.
class LinearProgram {
 public:
  LinearProgram(const std::vector<double>& totals, int most_pivots);
  ~LinearProgram();

  // The best among the last basis and `offers`. Throws unless it reaches the optimum.
  Optimum improve(const std::vector<Column>& offers);

 private:
  std::unique_ptr<ClpSimplex> model_;
  std::vector<Column> columns_;  // those of the model, in its order
};

double surplus(const Column& column, const std::vector<double>& prices);

}  // namespace leaklab::optimal
