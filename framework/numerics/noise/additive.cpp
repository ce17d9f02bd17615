#include "noise/additive.hpp"

#include <iomanip>
#include <sstream>

namespace leaklab::noise {
namespace {

constexpr auto state_version = "spreads-1";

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

void Additive::prepare(FrameView data, Context& context) {
  columns_ = columns_of(data, request.bounds);
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (request.relative && columns_[i].numeric()) columns_[i].unit = spread_of(data[i], context);
  }
  build_channels();
}

void Additive::build_channels() {
  std::vector<std::string> names;
  names.reserve(columns_.size());
  for (const Column& column : columns_) names.push_back(column.name);
  set_channels(
      request.on_grid() ? grid_channels(request, columns_) : real_channels(request, columns_),
      std::move(names));
}

Noise Additive::noise(std::size_t column, Context& /*context*/) const {
  if (!columns_.at(column).numeric()) return {};
  return {request.family, real_size(request) * columns_[column].unit};
}

Claim Additive::claim(Context& /*context*/) const {
  require_all_touched();
  return request.on_grid() ? grid_claim(request, columns_) : real_claim(request, columns_);
}

bool Additive::offers(std::string_view ability) const {
  if (ability == LEAKLAB_ABILITY_ADDITIVE) return !request.on_grid() && !request.bounds;
  return ability != LEAKLAB_ABILITY_STATE || request.relative;
}

std::string Additive::save(Context& /*context*/) const {
  std::ostringstream text;
  text << state_version << std::setprecision(17);
  for (const Column& column : columns_) text << ' ' << (column.numeric() ? column.unit : 0);
  text << " end";
  return text.str();
}

void Additive::load(std::string_view saved, Context& /*context*/) {
  std::istringstream text{std::string(saved)};
  std::string word;
  bool sound = text >> word && word == state_version;
  std::vector<Column> columns = columns_;
  for (Column& column : columns) {
    sound = sound && text >> column.unit && (column.unit > 0) == column.numeric();
  }
  if (!sound || !(text >> word) || word != "end") {
    throw BadInput("the saved spreads are damaged, or belong to other columns");
  }
  columns_ = std::move(columns);
  build_channels();
}

}  // namespace leaklab::noise
