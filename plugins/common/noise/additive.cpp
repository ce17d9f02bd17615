#include "noise/additive.hpp"

#include <iomanip>
#include <numbers>
#include <sstream>

namespace leaklab::noise {
namespace {

using Family = Noise::Family;
constexpr auto state_version = "spreads-1";

class RealNoise : public Channel {
 public:
  RealNoise(Family family, double scale, double mean)
      : family_(family), scale_(scale), mean_(mean) {}

  void apply(const ColumnView& data, const FrameBuilder& release, Random& random) const override {
    const auto values = release.add(data.name(), data.values().size());
    for (std::size_t row = 0; row < values.size(); ++row) values[row] = data[row] + draw(random);
  }

  void add_log_density(const ColumnView& data, const ColumnView& release,
                       std::span<double> out) const override {
    const auto add = [&](auto term) { add_to_pairs(data.values(), release.values(), out, term); };
    const double inverse = 1 / scale_;
    if (family_ == Family::gaussian) {
      const double peak = -std::log(scale_ * std::sqrt(2 * std::numbers::pi));
      add([peak, inverse, mean = mean_](double x, double y) {
        const double z = (y - mean - x) * inverse;
        return peak - (0.5 * z * z);
      });
      return;
    }
    const double peak = -std::log(2 * scale_);
    if (family_ == Family::laplace) {
      add([peak, inverse](double x, double y) { return peak - (std::abs(y - x) * inverse); });
      return;
    }
    // The ends are rounded as a draw is, so that no draw is impossible under its own row.
    add([peak, width = scale_](double x, double y) {
      return std::max(x - width - y, y - (x + width)) <= 0 ? peak : log_of_zero;
    });
  }

 private:
  double draw(Random& random) const {
    if (family_ == Family::gaussian) return mean_ + (scale_ * random.normal());
    return family_ == Family::laplace ? random.laplace(scale_) : scale_ * random.uniform(-1, 1);
  }

  Family family_;
  double scale_;
  double mean_;
};

// Extended precision keeps the squares of very large and very small numbers.
double standard_deviation(std::span<const double> values) {
  if (values.empty()) return 0;
  const auto count = static_cast<long double>(values.size());
  const long double origin = values.front();
  long double sum = 0;
  for (const double value : values) sum += value - origin;
  const long double mean = sum / count;
  long double squares = 0;
  for (const double value : values) squares += (value - origin - mean) * (value - origin - mean);
  return static_cast<double>(std::sqrt(squares / count));
}

double spread_of(const ColumnView& column, const Context& context) {
  const double spread = standard_deviation(column.values());
  if (spread > 0) return spread;
  context.warn("column \"" + column.name() + "\" is constant, so its noise is not relative");
  return 1;
}

}  // namespace

void Additive::declare_relative(Parameters& parameters) {
  parameters.add("relative", relative_, "Give the noise in each column's standard deviations");
}

void Additive::set_noise(Noise law, double mean) {
  law_ = law;
  mean_ = mean;
}

void Additive::prepare(FrameView data, Context& context) {
  units_.clear();
  for (const ColumnView column : data) {
    if (column.categorical()) {
      units_.push_back(0);
    } else {
      units_.push_back(relative_ ? spread_of(column, context) : 1);
    }
  }
  if (std::ranges::all_of(units_, [](double unit) { return unit == 0; })) {
    throw BadInput("noise needs a numeric column; for categories use \"randomized_response\"");
  }
  build_channels();
}

void Additive::build_channels() {
  Channels channels(units_.size());
  for (std::size_t i = 0; i < units_.size(); ++i) {
    if (units_[i] == 0) continue;
    const double scale = law_.scale * units_[i];
    if (!std::isnormal(scale) || scale > 1e300) {
      throw BadInput("the size of the noise must lie between 1e-300 and 1e300");
    }
    channels[i] = std::make_unique<RealNoise>(law_.family, scale, mean_ * units_[i]);
  }
  set_channels(std::move(channels));
}

Noise Additive::noise(std::size_t column, Context& /*context*/) const {
  const double unit = units_.at(column);
  return unit == 0 ? Noise{} : Noise{law_.family, law_.scale * unit};
}

bool Additive::offers(std::string_view ability) const {
  return ability != LEAKLAB_ABILITY_STATE || relative_;
}

std::string Additive::save(Context& /*context*/) const {
  std::ostringstream text;
  text << state_version << std::setprecision(17);
  for (const double unit : units_) text << ' ' << unit;
  text << " end";
  return text.str();
}

void Additive::load(std::string_view saved, Context& /*context*/) {
  std::istringstream text{std::string(saved)};
  std::string version;
  text >> version;
  std::vector<double> units;
  for (double unit = 0; text >> unit && unit >= 0;) units.push_back(unit);
  text.clear();
  std::string last;
  text >> last;
  const auto same_kind = [](double a, double b) { return (a == 0) == (b == 0); };
  const bool same_columns = units_.empty() || std::ranges::equal(units, units_, same_kind);
  if (version != state_version || last != "end" || !same_columns) {
    throw BadInput("the saved spreads are damaged, or belong to other columns");
  }
  units_ = std::move(units);
  build_channels();
}

}  // namespace leaklab::noise
