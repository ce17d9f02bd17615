#include "estimate/shuffle.hpp"

#include <cmath>
#include <numeric>

#include "columns/order.hpp"
#include "columns/transform.hpp"
#include "dependent/likeness.hpp"
#include "learners/pieces.hpp"
#include "linear/smoother.hpp"
#include "tally/blocks.hpp"
#include "tally/counts.hpp"
#include "tally/means.hpp"

namespace leaklab::host {
namespace {

// With fewer values, a residual is little but the value itself.
constexpr std::size_t fewest_regressed_values = 6;

// What the fit misses, both sides may share, and that would pass for a link. Its noise is its own.
// Part `null_levels` measures the outcome.
constexpr double leniency = 0.01;

// A rank among fewer rows would not last from one row to the next.
constexpr std::size_t close_dependent_rows = 64;

class Regression {
 public:
  Regression(FrameView given, Random& random, double alike)
      : given_(given), smoother_(given, random, alike), alike_(alike) {}

  const linear::Smoother& smoother() const { return smoother_; }

  // Smooth, or sharp pieces and then smooth: whichever would err less on new rows.
  linear::Smoother::Fit fit(const std::vector<double>& target) const {
    const double lenient = alike_ > 2 ? 1 : leniency;
    const learners::Pieces pieces = learners::fit_pieces(given_, target, alike_);
    linear::Smoother::Fit smooth = smoother_.fit(target, lenient);
    if (pieces.count == 0) return smooth;
    linear::Smoother::Fit sharp = smoother_.fit(less(target, pieces.values), lenient);
    std::ranges::transform(sharp.values, pieces.values, sharp.values.begin(), std::plus{});
    // A piece is chosen among many, and so costs about three degrees of freedom.
    sharp.shrinkage *=
        std::sqrt(1 - (3 * static_cast<double>(pieces.count) / static_cast<double>(target.size())));
    const auto error = [&](const linear::Smoother::Fit& one) {
      const std::vector<double> residual = less(target, one.values);
      return linear::dot(residual, residual) / std::pow(one.shrinkage, 4);
    };
    return error(sharp) < error(smooth) ? sharp : smooth;
  }

 private:
  static std::vector<double> less(std::vector<double> values, const std::vector<double>& fitted) {
    std::ranges::transform(values, fitted, values.begin(), std::minus{});
    return values;
  }

  FrameView given_;
  linear::Smoother smoother_;
  double alike_;
};

// About how many rows are worth one independent row.
double alike_rows(FrameView side, const dependent::Layout& layout) {
  if (layout.independent()) return 1;
  const Blocks blocks = dependent::blocks_of(layout, side);
  if (blocks.places == layout.times) return 1 + static_cast<double>(blocks.reach);
  const double size =
      static_cast<double>(side.rows()) / tally::effective_count(blocks, side.rows());
  return 1 + ((size - 1) *
              dependent::Likeness(side).of(dependent::pairs_in_groups(layout.groups)).correlation);
}

Frame categories_of(FrameView frame) {
  Frame kept;
  for (const ColumnView column : frame) {
    if (column.categorical()) kept.borrow(column);
  }
  return kept;
}

Surrogates::Model model_of(const ColumnView& column, const Regression& regression) {
  // Noise adds on the column's own scale or on that of its ranks: on whichever fits the ranks
  // better.
  const std::vector<double> scores = columns::normal_scores(column.values());
  std::vector<double> target = columns::standardised(column.values());
  linear::Smoother::Fit fit = regression.fit(target);
  linear::Smoother::Fit of_scores = regression.fit(scores);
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
  std::vector<double> spread = regression.smoother().fit(sizes).values;
  const double least = std::max(tally::mean(sizes) / 10, 1e-300);
  for (std::size_t row = 0; row < target.size(); ++row) {
    spread[row] = std::max(spread[row], least);
    target[row] /= spread[row];
  }
  return {std::move(fit.values), std::move(spread), std::move(target),
          columns::sorted(column.values()).values};
}

}  // namespace

Shuffler::Shuffler(FrameView given, std::size_t rows, std::size_t close_rows)
    : rows_(rows), close_rows_(close_rows) {
  std::vector<std::size_t> all(rows);
  std::iota(all.begin(), all.end(), std::size_t{0});
  split(given, all, 0);
}

// Halves the rows at a change of value: categories first, then the numbers in turn.
void Shuffler::split(FrameView given, std::span<std::size_t> rows, std::size_t turn) {
  std::optional<ColumnView> chosen;
  for (std::size_t i = 0; i < given.columns(); ++i) {
    const ColumnView column = given[(turn + i) % given.columns()];
    const auto differs = [&](std::size_t row) { return column[row] != column[rows.front()]; };
    if ((!chosen || column.categorical()) && std::ranges::any_of(rows, differs)) chosen = column;
  }
  if (!chosen || (!chosen->categorical() && rows.size() <= close_rows_)) {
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

GuidedShuffle::GuidedShuffle(const Shuffler& shuffler, columns::Values values,
                             std::span<const std::size_t> ties)
    : blocks_(shuffler.blocks()), ranks_(values.size()) {
  for (std::vector<std::size_t>& block : blocks_) {
    std::ranges::sort(block, {},
                      [&](std::size_t row) { return std::pair(values[row], ties[row]); });
    for (std::size_t rank = 0; rank < block.size(); ++rank) {
      ranks_[block[rank]] = (static_cast<double>(rank) + 0.5) / static_cast<double>(block.size());
    }
  }
}

std::vector<std::size_t> GuidedShuffle::following(std::vector<std::size_t> order) const {
  if (blocks_.size() == 1) return order;
  std::vector<std::size_t> guided(order.size());
  for (const std::vector<std::size_t>& block : blocks_) {
    std::vector<std::size_t> takers = block;
    std::ranges::sort(takers, {},
                      [&](std::size_t row) { return std::pair(ranks_[order[row]], order[row]); });
    for (std::size_t rank = 0; rank < block.size(); ++rank) guided[takers[rank]] = block[rank];
  }
  return guided;
}

Surrogates::Surrogates(FrameView side, FrameView given, Random random,
                       const dependent::Layout& layout)
    : side_(side),
      shuffler_(given, side.rows(),
                layout.independent() ? close_independent_rows : close_dependent_rows),
      exact_(shuffler_.exact()),
      models_(side.columns()) {
  if (!layout.independent()) trades_.emplace(layout);
  if (!exact_) fit(given, random, alike_rows(side, layout));
  if (!trades_ || given.columns() == 0) return;
  // Rows of one group, or near in time, get neighbouring ranks.
  const Blocks blocks = dependent::blocks_of(layout, side);
  std::vector<std::size_t> ties(side.rows());
  std::size_t next = 0;
  for (const std::size_t row : tally::shuffled_by_block(blocks, side.rows(), random))
    ties[row] = next++;
  const Shuffler by_category(categories_of(given), side.rows());
  for (std::size_t i = 0; i < side.columns(); ++i) {
    const std::optional<Model>& model = models_[i];
    guides_.emplace_back(model ? by_category : shuffler_,
                         model ? model->residual : side[i].values(), ties);
  }
}

void Surrogates::fit(FrameView given, Random& random, double alike) {
  const Regression regression(given, random, alike);
  Frame kept = categories_of(given);  // and then what predicts the side's
  Frame discrete;
  for (std::size_t i = 0; i < side_.columns(); ++i) {
    if (side_[i].categorical() ||
        tally::distinct_rows(side_.slice_columns(i, 1)).count < fewest_regressed_values) {
      discrete.borrow(side_[i]);
    } else {
      models_[i] = model_of(side_[i], regression);
    }
  }
  // The shares of all classes but one say all; they help if they are fewer than the given numbers.
  const columns::Groups classes = tally::distinct_rows(discrete);
  if (classes.count < 2 || classes.count > given.columns() - kept.columns()) return;
  for (std::size_t label = 1; label < classes.count; ++label) {
    std::vector<double> member(side_.rows());
    std::ranges::transform(classes.of_row, member.begin(),
                           [&](columns::Row own) { return own == label; });
    kept.add("", regression.smoother().fit(member).values);
  }
  shuffler_ = Shuffler(kept, side_.rows(), trades_ ? close_dependent_rows : close_independent_rows);
}

Frame Surrogates::draw(Random& random) const {
  const std::vector<std::size_t> moves = trades_ ? trades_->draw(random) : shuffler_.draw(random);
  Frame drawn;
  std::vector<double> rebuilt(moves.size());
  for (std::size_t i = 0; i < models_.size(); ++i) {
    const std::vector<std::size_t> order = guides_.empty() ? moves : guides_[i].following(moves);
    const std::span<double> values = drawn.builder().add_like(side_[i], order.size());
    const std::optional<Model>& model = models_[i];
    if (!model) {
      std::ranges::transform(order, values.begin(),
                             [column = side_[i]](std::size_t row) { return column[row]; });
      continue;
    }
    for (std::size_t row = 0; row < order.size(); ++row) {
      rebuilt[row] = model->mean[row] + (model->spread[row] * model->residual[order[row]]);
    }
    const std::vector<columns::Row> by_rank = columns::sorted(rebuilt).rows;
    for (std::size_t rank = 0; rank < order.size(); ++rank)
      values[by_rank[rank]] = model->sorted[rank];
  }
  return drawn;
}

}  // namespace leaklab::host
