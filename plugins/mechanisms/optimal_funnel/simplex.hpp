// The revised simplex method, for a small linear program whose columns arrive over time.
#pragma once

#include <cstddef>
#include <vector>

namespace leaklab::optimal {

struct Entry {
  std::size_t row;
  double value;
};

struct Column {
  std::vector<Entry> entries{};
  double profit = 0;
};

// Maximises the profit of non-negative amounts of columns that add up to `totals`.
class Simplex {
 public:
  // `basis` has a column for each row, and non-negative amounts of them give the totals.
  Simplex(std::vector<Column> basis, std::vector<double> totals);

  // Moves to the best basis among the present one and `offers`.
  void improve(std::vector<Column> offers);

  const std::vector<Column>& basis() const { return basis_; }
  std::vector<double> amounts() const;

  // The dual solution. A column would help if its profit exceeds its entries at these prices.
  std::vector<double> prices() const;

 private:
  std::vector<double> in_basis(const Column& column) const;
  void pivot(std::size_t row, const std::vector<double>& direction);
  void invert();

  std::vector<Column> basis_;
  std::vector<double> totals_;
  std::vector<std::vector<double>> inverse_;
};

double surplus(const Column& column, const std::vector<double>& prices);

}  // namespace leaklab::optimal
