#include "estimate/lags.hpp"

#include "text/nearest.hpp"

namespace leaklab::host {

void line_up(const EstimateRequest& request, Sides& sides, dependent::Layout& layout) {
  const auto history = static_cast<std::int64_t>(request.history);
  if (request.lag == 0 && history == 0) return;
  const columns::Members members(layout.groups);
  const auto rows_back = [&](std::int64_t steps) {
    std::vector<std::size_t> rows;
    for (std::size_t group = 0; group < layout.groups.count; ++group) {
      const auto series = members[group];
      const std::int64_t end = std::ssize(series) + std::min<std::int64_t>(request.lag, 0);
      for (std::int64_t now = std::max(request.lag, history); now < end; ++now) {
        rows.push_back(series[now - steps]);
      }
    }
    return rows;
  };
  const std::vector<std::size_t> present = rows_back(0);
  need(present.size() > 1, "{}: the longest series has {} rows, too few for {}",
       request.data.name(), std::ranges::max(columns::sizes(layout.groups)),
       history > request.lag && history > 0 ? fmt::format("a ‹history› of {}", history)
                                            : fmt::format("a ‹lag› of {}", request.lag));
  Frame given = history == 0 ? take_rows(sides.given, present) : Frame();
  for (std::int64_t steps = 1; steps <= history; ++steps) {
    for (const ColumnView past : take_rows(side_by_side(sides.b, sides.given), rows_back(steps))) {
      given.add(fmt::format("{}[t-{}]", past.name(), steps),
                {past.values().begin(), past.values().end()}, past.type(), past.levels());
    }
  }
  sides = {take_rows(sides.a, rows_back(request.lag)), take_rows(sides.b, present),
           std::move(given)};
  layout = layout.of_rows(present);
}

}  // namespace leaklab::host
