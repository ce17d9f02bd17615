#include "estimate/shuffle.hpp"

#include <cmath>
#include <numeric>

#include "columns/order.hpp"
#include "columns/transform.hpp"
#include "linear/smoother.hpp"
#include "tally/counts.hpp"
#include "tally/means.hpp"

namespace leaklab::host {
namespace {

// With fewer values, a residual is little but the value itself.
constexpr std::size_t fewest_regressed_values = 6;

// What the fit misses, both sides may share, and that would pass for a link. Its noise is its own.
// Part `null_levels` measures the outcome.
constexpr double leniency = 0.01;

Surrogates::Model model_of(const ColumnView& column, const linear::Smoother& smoother) {
  // Noise adds on the column's own scale or on that of its ranks: on whichever fits the ranks
  // better.
  const std::vector<double> scores = columns::normal_scores(column.values());
  std::vector<double> target = columns::standardised(column.values());
  linear::Smoother::Fit fit = smoother.fit(target, leniency);
  linear::Smoother::Fit of_scores = smoother.fit(scores, leniency);
  const auto agreement = [&](const linear::Smoother::Fit& one) {
    const double shared =
        linear::dot(scores, columns::normal_scores(one.values)) / linear::dot(scores, scores);
    return -(1 - (shared * std::abs(shared))) / std::pow(one.shrinkage, 4);
  };
  if (agreement(of_scores) > agreement(fit)) {
    target = scores;
    fit = std::move(of_scores);
  }
  std::vector<double> sizes(target.size());
  for (std::size_t row = 0; row < target.size(); ++row) {
    target[row] = (target[row] - fit.values[row]) / fit.shrinkage;
    sizes[row] = std::abs(target[row]);
  }
  std::vector<double> spread = smoother.fit(sizes).values;
  const double least = std::max(tally::mean(sizes) / 10, 1e-300);
  for (std::size_t row = 0; row < target.size(); ++row) {
    spread[row] = std::max(spread[row], least);
    target[row] /= spread[row];
  }
  return {std::move(fit.values), std::move(spread), std::move(target),
          columns::sorted(column.values()).values};
}

}  // namespace

Shuffler::Shuffler(FrameView given, std::size_t rows) : rows_(rows) {
  std::vector<std::size_t> all(rows);
  std::iota(all.begin(), all.end(), std::size_t{0});
  split(given, all, 0);
}

// Halves the rows at a change of value: categories first, then the numbers in turn.
void Shuffler::split(FrameView given, std::span<std::size_t> rows, std::size_t turn) {
  constexpr std::size_t close_rows = 4;
  std::optional<ColumnView> chosen;
  for (std::size_t i = 0; i < given.columns(); ++i) {
    const ColumnView column = given[(turn + i) % given.columns()];
    const auto differs = [&](std::size_t row) { return column[row] != column[rows.front()]; };
    if ((!chosen || column.categorical()) && std::ranges::any_of(rows, differs)) chosen = column;
  }
  if (!chosen || (!chosen->categorical() && rows.size() <= close_rows)) {
    exact_ = exact_ && !chosen;
    blocks_.emplace_back(rows.begin(), rows.end());
    return;
  }
  const auto value = [column = *chosen](std::size_t row) { return column[row]; };
  std::ranges::stable_sort(rows, {}, value);
  const auto equal = std::ranges::equal_range(rows, value(rows[rows.size() / 2]), {}, value);
  const auto cut = static_cast<std::size_t>(
      (equal.begin() == rows.begin() ? equal.end() : equal.begin()) - rows.begin());
  split(given, rows.first(cut), turn + 1);
  split(given, rows.subspan(cut), turn + 1);
}

std::vector<std::size_t> Shuffler::draw(Random& random) const {
  std::vector<std::size_t> order(rows_);
  for (const auto& block : blocks_) {
    std::vector<std::size_t> shuffled = block;
    random.shuffle(shuffled);
    for (std::size_t i = 0; i < block.size(); ++i) order[block[i]] = shuffled[i];
  }
  return order;
}

Surrogates::Surrogates(FrameView side, FrameView given, Random random)
    : side_(side),
      shuffler_(given, side.rows()),
      exact_(shuffler_.exact()),
      models_(side.columns()) {
  if (exact_) return;
  const linear::Smoother smoother(given, random);
  Frame kept;  // the given categories, and then what predicts the side's
  for (const ColumnView column : given) {
    if (column.categorical()) kept.borrow(column);
  }
  Frame discrete;
  for (std::size_t i = 0; i < side.columns(); ++i) {
    if (side[i].categorical() ||
        tally::distinct_rows(side.slice_columns(i, 1)).count < fewest_regressed_values) {
      discrete.borrow(side[i]);
    } else {
      models_[i] = model_of(side[i], smoother);
    }
  }
  // The shares of all classes but one say all; they help if they are fewer than the given numbers.
  const columns::Groups classes = tally::distinct_rows(discrete);
  if (classes.count < 2 || classes.count > given.columns() - kept.columns()) return;
  for (std::size_t label = 1; label < classes.count; ++label) {
    std::vector<double> member(side.rows());
    std::ranges::transform(classes.of_row, member.begin(),
                           [&](columns::Row own) { return own == label; });
    kept.add("", smoother.fit(member).values);
  }
  shuffler_ = Shuffler(kept, side.rows());
}

Frame Surrogates::draw(Random& random) const {
  const std::vector<std::size_t> order = shuffler_.draw(random);
  Frame drawn = take_rows(side_, order);
  std::vector<double> rebuilt(order.size());
  for (std::size_t i = 0; i < models_.size(); ++i) {
    const std::optional<Model>& model = models_[i];
    if (!model) continue;
    for (std::size_t row = 0; row < order.size(); ++row) {
      rebuilt[row] = model->mean[row] + (model->spread[row] * model->residual[order[row]]);
    }
    const std::span<double> values = drawn.own_values(i);
    const std::vector<columns::Row> by_rank = columns::sorted(rebuilt).rows;
    for (std::size_t rank = 0; rank < order.size(); ++rank)
      values[by_rank[rank]] = model->sorted[rank];
  }
  return drawn;
}

}  // namespace leaklab::host
