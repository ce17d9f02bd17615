// The curves of a report, thinned and summed up over their repeats.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "report/parts.hpp"

namespace leaklab::host {
namespace {

constexpr std::size_t most_curve_points = 400;
constexpr std::size_t most_points_of_all_curves = 1'000'000;

// Evenly spaced values, with the first and the last.
Json thinned(const std::vector<double>& values, Json (*spell)(double)) {
  const std::size_t count = std::min(values.size(), most_curve_points);
  Json kept = Json::array();
  for (std::size_t i = 0; i < count; ++i) {
    kept.push_back(spell(values[i == 0 ? 0 : i * (values.size() - 1) / (count - 1)]));
  }
  return kept;
}

struct RepeatedCurve {
  const Summary* summary = nullptr;
  std::map<std::size_t, const Curve*> by_repeat{};
};

// A fit's curve is in every cell of its group, and is taken once.
std::vector<RepeatedCurve> repeated_curves(const std::vector<Summary>& summaries) {
  std::vector<RepeatedCurve> curves;
  std::map<std::string, std::size_t> places;
  for (const Summary& summary : summaries) {
    for (const auto& [cell, row] : summary.repeats) {
      for (const Curve& curve : cell->curves) {
        const std::string owner = curve.name.starts_with("fit.") ? "" : summary.method;
        const auto [place, added] = places.try_emplace(
            mechanism_key(summary) + '\0' + owner + '\0' + curve.name, curves.size());
        if (added) curves.push_back({&summary});
        curves[place->second].by_repeat.try_emplace(cell->repeat, &curve);
      }
    }
  }
  return curves;
}

// A repeat that stops early keeps its last value, or the mean would jump there. Each epoch also has
// the number of repeats that were still training.
void add_mean_curve(Json& item, const RepeatedCurve& repeated) {
  std::map<double, std::map<std::size_t, double>> by_epoch;
  for (const auto& [repeat, curve] : repeated.by_repeat) {
    for (std::size_t i = 0; i < curve->x.size(); ++i) {
      if (std::isfinite(curve->x[i])) by_epoch[curve->x[i]][repeat] = curve->y[i];
    }
  }
  std::vector<double> epochs;
  std::vector<double> means;
  std::vector<double> least;
  std::vector<double> most;
  std::vector<double> counts;
  std::map<std::size_t, double> latest;
  for (const auto& [epoch, reached] : by_epoch) {
    for (const auto& [repeat, value] : reached) latest[repeat] = value;
    std::vector<double> values;
    values.reserve(latest.size());
    for (const auto& [repeat, value] : latest) values.push_back(value);
    epochs.push_back(epoch);
    counts.push_back(static_cast<double>(reached.size()));
    means.push_back(std::accumulate(values.begin(), values.end(), 0.0) /
                    static_cast<double>(values.size()));
    least.push_back(std::ranges::min(values));
    most.push_back(std::ranges::max(values));
  }
  for (const auto* values : {&epochs, &means, &least, &most, &counts}) {
    item.push_back(thinned(*values, &plotted_number));
  }
}

}  // namespace

CurvesJson curves_json(const std::vector<Summary>& summaries, Shared& setups) {
  CurvesJson curves;
  std::size_t points = 0;
  for (const RepeatedCurve& repeated : repeated_curves(summaries)) {
    const auto& [repeat, first] = *repeated.by_repeat.begin();
    const bool averaged = first->x_label == "epoch" && repeated.by_repeat.size() > 1;
    points += std::min(first->x.size(), most_curve_points) * (averaged ? 2 : 1);
    if (points > most_points_of_all_curves) {
      ++curves.left_out;
      continue;
    }
    Json item{place_json(*repeated.summary, setups), repeat, first->name, first->x_label,
              first->y_label};
    if (averaged) {
      add_mean_curve(item, repeated);
    } else {
      // An output law's bins can be narrow beside their place, so x keeps all its digits.
      item.push_back(thinned(first->x, &json_number));
      item.push_back(thinned(first->y, &plotted_number));
    }
    curves.items.push_back(std::move(item));
  }
  return curves;
}

}  // namespace leaklab::host
