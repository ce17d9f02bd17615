#include "exact/grid.hpp"

namespace leaklab::exact {

Grid::Grid(double spacing) : spacing_(spacing) {
  const double steps = std::round(1 / spacing);
  if (steps >= 1 && std::abs((steps * spacing) - 1) < 1e-15) steps_in_one_ = steps;
}

Grid Grid::decimal(double finest, Bounds bounds) {
  const double resolved = std::max(finest, bounds.magnitude() * 1e-14);
  return Grid(std::pow(10.0, std::floor(std::log10(resolved) + 1e-12)));
}

}  // namespace leaklab::exact
