#include "information/lines.hpp"

#include <algorithm>
#include <functional>
#include <numbers>

#include "columns/order.hpp"

namespace leaklab::information {
namespace {

std::vector<std::size_t> indicated_levels(const Levels& levels, std::size_t most) {
  const std::size_t least = levels.size() > most ? 3 : 1;
  std::vector<std::size_t> common = common_levels(levels, most, least);
  if (common.size() == levels.size()) common.erase(common.begin());
  return common;
}

}  // namespace

std::vector<std::size_t> common_levels(const Levels& levels, std::size_t most,
                                       std::size_t least_rows) {
  std::vector<std::size_t> common;
  for (std::size_t level = 0; level < levels.size(); ++level) {
    if (levels.counts[level] >= least_rows) common.push_back(level);
  }
  std::ranges::stable_sort(common, std::greater{}, [&](std::size_t i) { return levels.counts[i]; });
  common.resize(std::min(common.size(), most));
  return common;
}

Line indicator(const Levels& levels, std::size_t level) {
  return levels.by_row([&](std::size_t own) { return own == level ? 1 : 0; });
}

Matrix lines_of(const Columns& side, Form form, std::size_t most_levels) {
  Matrix lines(0, side.front()->rows());
  for (const Variable* column : side) {
    if (!column->categorical) {
      lines.append(form == Form::values && column->tame() ? column->values : column->scores);
      continue;
    }
    for (const std::size_t level : indicated_levels(column->levels, most_levels)) {
      lines.append(standardised(indicator(column->levels, level)));
    }
  }
  return lines;
}

Columns owners_of(const Columns& side, std::size_t most_levels) {
  Columns owners;
  for (const Variable* column : side) {
    owners.insert(owners.end(),
                  column->categorical ? indicated_levels(column->levels, most_levels).size() : 1,
                  column);
  }
  return owners;
}

std::vector<Form> forms_of(const Columns& side) {
  double difference = 0;
  double numbers = 0;
  for (const Variable* column : side) {
    if (column->categorical || !column->tame()) continue;
    difference += 1 - column->normality();
    ++numbers;
  }
  // A normal sample differs from its own scores by about 1 / rows.
  if (difference <= numbers * (0.002 + 2 / real(side.front()->rows()))) return {Form::values};
  return {Form::scores, Form::values};
}

Line dithered_scores(const Variable& number, Random& random) {
  const Levels& levels = number.levels;
  const Line middles = mid_ranks(levels);
  return levels.by_row([&](std::size_t level) {
    const double width = real(levels.counts[level]) / real(levels.rows());
    return normal_quantile(
        std::clamp(middles[level] + width * random.uniform(-0.5, 0.5), 1e-12, 1 - 1e-12));
  });
}

Line bend_of(std::span<const double> line) {
  Line squares(line.size());
  std::ranges::transform(line, squares.begin(),
                         [](double x) { return square(std::min(std::abs(x), 4.0)); });
  return standardised(squares);
}

Frame frame_of(const Matrix& lines) {
  Frame frame;
  for (std::size_t k = 0; k < lines.rows(); ++k) {
    frame.add("coordinate " + std::to_string(k + 1), {lines[k].begin(), lines[k].end()});
  }
  return frame;
}

Terms surprises(std::span<const double> values, double least_spacing) {
  const columns::Sorted order = columns::sorted(values);
  const std::size_t rows = values.size();
  const auto reach = static_cast<std::size_t>(std::cbrt(real(rows)));
  const double all = digamma(real(rows + 1));
  const double widest = digamma(real(2 * reach));
  Terms terms(rows);
  for (std::size_t i = 0; i < rows; ++i) {
    // Windows stay centred, so they shrink towards the ends, where the density changes fastest.
    const std::size_t half = std::clamp<std::size_t>(std::min(i, rows - 1 - i), 1, reach);
    const std::size_t first = i - std::min(i, half);
    const std::size_t last = std::min(i + half, rows - 1);
    terms[order.rows[i]] =
        std::log(std::max(order.values[last] - order.values[first], least_spacing)) + all -
        (last - first == 2 * reach ? widest : digamma(real(last - first)));
  }
  return terms;
}

Terms normal_surprises(std::span<const double> scores) {
  Terms terms(scores.size());
  std::ranges::transform(scores, terms.begin(),
                         [](double x) { return (x * x + std::log(2 * std::numbers::pi)) / 2; });
  return terms;
}

}  // namespace leaklab::information
