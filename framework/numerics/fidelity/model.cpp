#include "fidelity/model.hpp"

#include <cmath>

#include "columns/gaps.hpp"
#include "learners/boosting.hpp"
#include "learners/scores.hpp"
#include "linear/matrix.hpp"
#include "tally/means.hpp"

namespace leaklab::fidelity {
namespace {

constexpr std::size_t fewest_model_rows = 20;
constexpr std::size_t most_terms = 400;
constexpr std::size_t most_classes = 16;  // the rest are one more

// The bins that occur, from the commonest down.
std::vector<std::size_t> by_share(const std::vector<double>& shares) {
  std::vector<std::size_t> order = columns::every_place(shares.size());
  std::erase_if(order, [&](std::size_t bin) { return shares[bin] == 0; });
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t bin) { return shares[bin]; });
  return order;
}

Metric score_of(const learners::Guesses& guesses, std::span<const double> truth,
                std::size_t classes) {
  std::vector<double> values;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const learners::Guess& guess = std::span(guesses).last(truth.size())[i];
    const double hit = guess.value == truth[i] ? 1 : 0;
    values.push_back(classes == 0 ? guess.loss : classes == 2 ? guess.positive : hit);
  }
  if (classes == 2) return {"auc", learners::area_under_curve(values, truth).value};
  if (classes > 2) return {"accuracy", tally::mean(values)};
  const double variance = tally::variance(truth);
  return {"r2", variance > 0 ? 1 - (tally::mean(values) / variance) : unknown};
}

}  // namespace

double TargetModel::Term::at(Which side, std::size_t row) const {
  if (bin) return ((column->bins.at(side)[row] == *bin ? 1 : 0) - centre) / scale;
  if (column->gap(side, row) || (side == released && column->lost)) return 0;
  return (column->values.at(side)[row] - centre) / scale;
}

TargetModel::Term TargetModel::term_of_number(const Matched& column, const Part& all_real) {
  std::vector<double> known;
  for (const std::size_t row : all_real.rows) {
    if (!column.gap(real, row)) known.push_back(column.values[real][row]);
  }
  if (known.empty()) return {&column, {}, 0, 1};
  const double spread = std::sqrt(tally::variance(known));
  return {&column, {}, tally::mean(known), spread > 0 ? spread : 1};
}

// The commonest category is the reference. One under a hundredth of the rows would be all noise.
void TargetModel::add_terms(const Matched& column, const Part& all_real) {
  constexpr double least_share = 0.01;
  if (column.numeric) terms_.push_back(term_of_number(column, all_real));
  const std::vector<double> shares = bin_shares(column, all_real);
  const std::vector<std::size_t> order = by_share(shares);
  for (const std::size_t bin : order) {
    const double share = shares[bin];
    if (share < least_share || share == 1 || (column.numeric ? bin != 0 : bin == order[0]))
      continue;
    terms_.push_back({&column, bin, share, std::sqrt(share * (1 - share))});
  }
}

TargetModel::TargetModel(std::vector<const Matched*> inputs, const Matched& target,
                         const Part& all_real)
    : inputs_(std::move(inputs)), target_(target), outcome_(term_of_number(target, all_real)) {
  for (const Matched* column : inputs_) {
    if (terms_.size() < most_terms) add_terms(*column, all_real);
  }
  std::vector<double> shares = bin_shares(target, all_real);
  shares[0] = 0;
  const std::vector<std::size_t> order = by_share(shares);
  if (order.empty() || (target.numeric && order.size() > 2)) return;
  outcome_ = {&target, order[0], shares[order[0]], 1};
  classes_ = std::clamp<std::size_t>(order.size(), 2, most_classes + 1);
  class_of_bin_.assign(shares.size(), static_cast<double>(classes_ - 1));
  for (std::size_t rank = 0; rank + 1 < classes_; ++rank) {
    class_of_bin_[order[rank]] = static_cast<double>(rank);
  }
}

std::vector<std::size_t> TargetModel::labelled(const Part& part) const {
  std::vector<std::size_t> rows(part.rows.begin(), part.rows.end());
  std::erase_if(rows, [&](std::size_t row) { return target_.gap(part.side, row); });
  return rows;
}

std::vector<double> TargetModel::coefficients(const Part& part) const {
  constexpr double ridge = 0.01;  // settles columns that repeat each other
  constexpr std::size_t rows_at_once = 4096;
  const std::vector<std::size_t> rows = labelled(part);
  const std::size_t width = terms_.size();
  if (rows.size() < fewest_model_rows || width == 0) return {};
  // The terms, the outcome, and a one that gives their means.
  linear::Matrix moments(width + 2, width + 2);
  for (std::size_t first = 0; first < rows.size(); first += rows_at_once) {
    linear::Matrix block(width + 2, std::min(rows_at_once, rows.size() - first));
    for (std::size_t j = 0; j <= width; ++j) {
      const Term& term = j < width ? terms_[j] : outcome_;
      for (std::size_t i = 0; i < block.columns(); ++i) {
        block[j][i] = term.at(part.side, rows[first + i]);
      }
    }
    std::ranges::fill(block[width + 1], 1);
    moments.add(linear::gram(block), 1 / static_cast<double>(rows.size()));
  }
  const auto means = moments[width + 1];
  for (std::size_t j = 0; j <= width; ++j) {
    for (std::size_t k = 0; k <= width; ++k) moments[j][k] -= means[j] * means[k];
    moments[j][j] += ridge;
  }
  const auto root = linear::inverse_cholesky(moments.block(0, 0, width, width));
  if (!root) return {};
  const linear::Matrix found =
      linear::product(linear::row_products(moments.block(width, 0, 1, width), *root), *root);
  return {found.values().begin(), found.values().end()};
}

Metric TargetModel::score(const Part& learnt, const Part& scored, const Context& context) const {
  const std::vector<std::size_t> taught = labelled(learnt);
  const std::vector<std::size_t> tested = labelled(scored);
  if (std::min(taught.size(), tested.size()) < fewest_model_rows || inputs_.empty()) return {};
  const auto stacked = [&](const auto& value_of) {
    std::vector<double> values;
    values.reserve(taught.size() + tested.size());
    for (const std::size_t row : taught) values.push_back(value_of(learnt.side, row));
    for (const std::size_t row : tested) values.push_back(value_of(scored.side, row));
    return values;
  };
  const std::size_t validation = taught.size() / 5;
  learners::Inputs inputs{{taught.size() - validation, validation, tested.size()}, {}};
  for (const Matched* column : inputs_) {
    const bool as_number = column->numeric && (!column->lost || learnt.side == real);
    inputs.columns.push_back({stacked([&](Which side, std::size_t row) -> double {
                                if (!as_number) return column->bins.at(side)[row];
                                return column->gap(side, row)
                                           ? std::numeric_limits<double>::lowest()
                                           : column->values.at(side)[row];
                              }),
                              as_number ? 0 : column->bin_count});
  }
  const learners::Variable label{stacked([&](Which side, std::size_t row) {
                                   return classes_ == 0 ? outcome_.at(side, row)
                                                        : class_of_bin_[target_.bins.at(side)[row]];
                                 }),
                                 classes_};
  return score_of(learners::boosted_guesses(learners::Bins(inputs), label, context),
                  std::span(label.values).last(tested.size()), classes_);
}

}  // namespace leaklab::fidelity
