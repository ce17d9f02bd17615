#include "exact/samplers.hpp"
#include "noise/additive.hpp"
#include "noise/calibration.hpp"

namespace leaklab::noise {
namespace {

// Where a column's values land, and how many steps apart neighbours can be there.
struct Lattice {
  exact::Grid grid;
  std::optional<exact::Bounds> bounds;
  double shift = 1;

  std::int64_t step_of(double value) const {
    if (bounds) return grid.step_of(bounds->clamp(value));
    if (!grid.holds(value)) throw BadInput("a value is beyond ±2e18: give \"bounds\" to clamp it");
    return grid.step_of(value);
  }
};

class UniformInteger {
 public:
  explicit UniformInteger(double half_width)
      : half_width_(half_width), log_peak_(-std::log((2 * half_width) + 1)) {}

  std::int64_t draw(Random& random) const {
    const auto reach = static_cast<std::int64_t>(half_width_);
    return static_cast<std::int64_t>(random.below((2 * reach) + 1)) - reach;
  }

  double log_probability(double k) const {
    return std::abs(k) <= half_width_ ? log_peak_ : log_of_zero;
  }

 private:
  double half_width_;
  double log_peak_;
};

template <class Law>
class GridNoise : public Channel {
 public:
  GridNoise(const Lattice& lattice, double parameter) : lattice_(lattice), law_(parameter) {}

  void apply(const ColumnView& data, const FrameBuilder& release, Random& random) const override {
    const double spacing = lattice_.grid.spacing();
    const auto type = spacing == std::floor(spacing) ? ColumnType::integer : ColumnType::continuous;
    const auto values = release.add(data.name(), data.values().size(), type);
    for (std::size_t row = 0; row < values.size(); ++row) {
      const std::int64_t step = exact::add_noise(lattice_.step_of(data[row]), law_.draw(random));
      values[row] = lattice_.grid.value_of(static_cast<double>(step));
    }
  }

  void add_log_density(const ColumnView& data, const ColumnView& release,
                       std::span<double> out) const override {
    std::vector<double> inputs(data.values().size());
    for (std::size_t row = 0; row < inputs.size(); ++row) {
      inputs[row] = static_cast<double>(lattice_.step_of(data[row]));
    }
    std::vector<double> outputs(release.values().size());
    for (std::size_t row = 0; row < outputs.size(); ++row) {
      const double position = release[row] / lattice_.grid.spacing();
      const bool on_grid = std::abs(position - std::round(position)) < 0.1;
      outputs[row] = on_grid ? std::round(position) : HUGE_VAL;
    }
    add_to_pairs(inputs, outputs, out,
                 [law = law_](double x, double y) { return law.log_probability(y - x); });
  }

 private:
  Lattice lattice_;
  Law law_;
};

double numeric_count(const std::vector<Column>& columns) {
  return static_cast<double>(std::ranges::count_if(columns, &Column::numeric));
}

// Rounding can move two values up to a step further apart, in each continuous column.
double rounded_sensitivity(const Request& request, const std::vector<Column>& columns) {
  const double sensitivity = request.sensitivity.value_or(1);
  const auto rounded =
      static_cast<double>(std::ranges::count(columns, ColumnType::continuous, &Column::type));
  if (request.gaussian() && numeric_count(columns) > 1) return sensitivity + std::sqrt(rounded);
  return std::ceil(sensitivity) + std::max(rounded - 1, 0.0);
}

Lattice lattice_of(const Column& column, const Request& request,
                   const std::vector<Column>& columns) {
  if (!column.bounds) return {exact::Grid(), std::nullopt, rounded_sensitivity(request, columns)};
  const exact::Bounds bounds = *column.bounds;
  exact::Grid grid(request.grid.value_or(1));
  if (!request.grid && !request.integer) {
    // At least a hundred steps across the bounds, and across the noise.
    grid = exact::Grid::decimal(bounds.width() * std::min(1.0, real_size(request)) / 100, bounds);
  }
  if (bounds.magnitude() / grid.spacing() > 0x1p52) {
    throw BadInput("the bounds of \"" + column.name + R"(" need a coarser "grid")");
  }
  const std::int64_t steps = grid.step_of(bounds.high) - grid.step_of(bounds.low);
  if (steps == 0) throw BadInput("the bounds of \"" + column.name + R"(" need a finer "grid")");
  return {grid, bounds, static_cast<double>(steps)};
}

auto delta_formula(double columns) {
  return columns == 1 ? discrete_gaussian_delta : concentrated_delta;
}

// In steps. Under bounds all columns can move at once, and each gets an equal share.
double sigma_of(const Lattice& lattice, const Request& request, double columns) {
  if (!request.epsilon) return request.size.value_or(1) / lattice.grid.spacing();
  const double epsilon = *request.epsilon;
  const double shift = lattice.shift * (request.bounds ? std::sqrt(columns) : 1);
  return least_that_is([&](double sigma) {
    return delta_formula(columns)(epsilon, sigma, shift) <= request.delta.value_or(0);
  });
}

double rate_of(const Lattice& lattice, const Request& request, double columns) {
  const double epsilon = pure_epsilon(request.epsilon.value_or(1), request.delta.value_or(0));
  const double share = exact::divide_down(epsilon, request.bounds ? columns : 1);
  return exact::divide_down(share, lattice.shift);
}

std::unique_ptr<Channel> channel_of(const Lattice& lattice, const Request& request,
                                    double columns) {
  if (request.family == Noise::Family::uniform) {
    return std::make_unique<GridNoise<UniformInteger>>(lattice, request.size.value_or(1));
  }
  if (request.gaussian()) {
    return std::make_unique<GridNoise<exact::DiscreteGaussian>>(
        lattice, sigma_of(lattice, request, columns));
  }
  return std::make_unique<GridNoise<exact::Geometric>>(lattice, rate_of(lattice, request, columns));
}

}  // namespace

Channels grid_channels(const Request& request, const std::vector<Column>& columns) {
  Channels channels(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!columns[i].numeric()) continue;
    channels[i] =
        channel_of(lattice_of(columns[i], request, columns), request, numeric_count(columns));
  }
  return channels;
}

Claim grid_claim(const Request& request, const std::vector<Column>& columns) {
  Claim claim = request.outline_claim();
  double shift = 0;
  for (const Column& column : columns) {
    const Lattice lattice = lattice_of(column, request, columns);
    claim.grid = std::max(claim.grid, lattice.grid.spacing());
    shift = request.bounds ? std::hypot(shift, lattice.shift) : lattice.shift;
  }
  if (request.epsilon) return claim;
  // Only discrete Gaussian noise is given by its size, and all its columns share one grid.
  const double sigma = request.size.value_or(1) / claim.grid;
  claim.epsilon = least_that_is([&](double epsilon) {
    return delta_formula(numeric_count(columns))(epsilon, sigma, shift) <= claim.delta;
  });
  return claim;
}

}  // namespace leaklab::noise
