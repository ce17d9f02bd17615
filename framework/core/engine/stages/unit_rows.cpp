#include "stages/unit_rows.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "columns/transform.hpp"

namespace leaklab::host {
namespace {

constexpr std::size_t most_summarised_categories = 16;

// The values to average: a number and its square, or whether a row has each common category.
std::vector<std::vector<double>> averaged_of(const ColumnView& column) {
  if (!column.categorical()) {
    const auto standard = columns::standardised(column.values());
    std::vector<std::vector<double>> both(2, {standard.begin(), standard.end()});
    for (double& value : both[1]) value *= value;
    return both;
  }
  std::vector<std::size_t> counts(column.level_count());
  for (const double code : column.values()) ++counts[static_cast<std::size_t>(code)];
  std::vector<std::size_t> codes = columns::every_place(counts.size());
  std::ranges::stable_sort(codes, std::greater{}, [&](std::size_t code) { return counts[code]; });
  codes.resize(std::min(codes.size() == 2 ? 1 : codes.size(), most_summarised_categories));
  std::vector<std::vector<double>> has(codes.size(), std::vector<double>(column.values().size()));
  for (std::size_t i = 0; i < codes.size(); ++i) {
    for (std::size_t row = 0; row < has[i].size(); ++row) {
      has[i][row] = column.code(row) == codes[i] ? 1 : 0;
    }
  }
  return has;
}

std::vector<double> means_over(std::span<const UnitRows::Span> spans,
                               std::span<const std::size_t> order, std::span<const double> values) {
  std::vector<double> before(order.size() + 1);
  for (std::size_t i = 0; i < order.size(); ++i) before[i + 1] = before[i] + values[order[i]];
  std::vector<double> means(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    means[order[i]] =
        (before[spans[i].last] - before[spans[i].first]) / static_cast<double>(spans[i].size());
  }
  return means;
}

}  // namespace

UnitRows::UnitRows(const Blocks& blocks, const LoadedSource& source)
    : order_(columns::every_place(blocks.places.size())), serial_(source.serial()) {
  const std::vector<std::int64_t>& places = blocks.places;
  const auto place_of = [&](std::size_t row) { return places[row]; };
  std::ranges::stable_sort(order_, {}, place_of);
  // Places are times, or else groups, whose rows then come in their own order.
  const bool timed = serial_ && blocks.count < order_.size() &&
                     std::ranges::adjacent_find(order_, {}, place_of) == order_.end();
  const auto longest_step = static_cast<std::int64_t>(timed ? source.rows_in_file() - 1 : 0);
  for (std::size_t first = 0, last = 0; first < order_.size(); first = last) {
    for (last = first + 1; last < order_.size(); ++last) {
      if (places[order_[last]] - places[order_[last - 1]] > longest_step) break;
    }
    series_.resize(last, {first, last});
    widest_ = std::max(widest_, last - first);
  }
  for (std::size_t i = 0; i < order_.size(); ++i) {
    times_.push_back(timed ? places[order_[i]] : static_cast<std::int64_t>(i));
  }
  widest_ = std::min(widest_, source.window().value_or(widest_));
}

UnitRows::Span UnitRows::unit_at(std::size_t position, std::size_t most) const {
  const Span series = series_[position];
  const std::size_t size = std::min({most, widest_, series.size()});
  // The first start from which no move to the right brings a nearer row in.
  std::size_t low = std::max(series.first + size, position + 1) - size;
  std::size_t high = std::min(position, series.last - size);
  while (low < high) {
    const std::size_t middle = (low + high) / 2;
    if (times_[position] - times_[middle] > times_[middle + size] - times_[position]) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return {low, low + size};
}

Frame unit_summaries(const UnitRows& units, FrameView release) {
  const std::vector<std::size_t>& order = units.order();
  std::vector<UnitRows::Span> spans(order.size());
  Frame summaries;
  const auto add = [&](std::vector<double> values) {
    summaries.add(fmt::format("summary {} ", summaries.columns()), std::move(values));
  };
  for (std::size_t most = units.widest(); most > 1; most = units.in_time_order() ? most / 3 : 1) {
    for (std::size_t i = 0; i < spans.size(); ++i) spans[i] = units.unit_at(i, most);
    if (most == units.widest()) {
      std::vector<double> sizes(order.size());
      for (std::size_t i = 0; i < spans.size(); ++i) {
        sizes[order[i]] = static_cast<double>(spans[i].size());
      }
      add(std::move(sizes));
    }
    for (const ColumnView column : release) {
      std::vector<std::vector<double>> means = averaged_of(column);
      for (auto& values : means) values = means_over(spans, order, values);
      for (std::size_t row = 0; !column.categorical() && row < order.size(); ++row) {
        means[1][row] = std::sqrt(std::max(means[1][row] - (means[0][row] * means[0][row]), 0.0));
      }
      for (auto& values : means) add(std::move(values));
    }
  }
  return summaries;
}

}  // namespace leaklab::host
