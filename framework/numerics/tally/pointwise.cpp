#include "tally/pointwise.hpp"

#include <algorithm>
#include <cmath>

namespace leaklab::tally {

void declare_pointwise(Parameters& parameters, bool& pointwise) {
  parameters.add("pointwise", pointwise, "Also report each row's term of the estimate, as a curve");
}

void report_pointwise(std::span<const double> terms, std::span<const std::size_t> rows,
                      const Context& context) {
  std::vector<double> by_row(std::ranges::max(rows) + 1, unknown);
  for (std::size_t i = 0; i < rows.size(); ++i) by_row[rows[i]] = terms[i];
  Curve curve{"pointwise information", "row", "nats"};
  for (std::size_t row = 0; row < by_row.size(); ++row) {
    if (std::isnan(by_row[row])) continue;
    curve.x.push_back(static_cast<double>(row + 1));
    curve.y.push_back(by_row[row]);
  }
  context.curve(curve);
}

std::vector<double> pointwise_in(const Curve& curve, std::size_t rows) {
  std::vector<double> terms(rows, unknown);
  for (std::size_t i = 0; i < curve.x.size(); ++i) {
    terms.at(static_cast<std::size_t>(curve.x[i]) - 1) = curve.y[i];
  }
  return terms;
}

}  // namespace leaklab::tally
