#include "posterior.hpp"

#include "archive.hpp"
#include "columns/gaps.hpp"
#include "tally/blocks.hpp"

namespace leaklab::resample {
namespace {

void write_probabilities(const learners::Forest& forest, const std::uint8_t* row,
                         std::span<float> out) {
  std::vector<double> scores = forest.scores(row);
  if (out.size() == 2) scores.insert(scores.begin(), 0);
  const double top = std::ranges::max(scores);
  double total = 0;
  for (double& score : scores) total += score = std::exp(score - top);
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = static_cast<float>(scores[i] / total);
}

void check_forest(const learners::Forest& forest, std::size_t classes, std::size_t columns) {
  constexpr double largest_score = 1e6;
  require_sound(forest.prior.size() == (classes == 2 ? 1 : classes));
  for (const double score : forest.prior) require_sound(std::abs(score) < largest_score);
  for (const auto& tree : forest.trees) {
    require_sound(!tree.empty());
    for (std::size_t i = 0; i < tree.size(); ++i) {
      const learners::Node& node = tree[i];
      const bool leads_on = node.left > i && node.left + std::size_t{1} < tree.size();
      require_sound(node.left == 0 || (leads_on && node.column < columns));
    }
  }
}

}  // namespace

learners::Bins bytes_of(const std::vector<Scale>& scales, const std::vector<Field>& fields) {
  learners::Bins bins;
  bins.split.training = fields.front().gaps.size();
  bins.starts = {0};
  bins.codes.resize(bins.split.training * scales.size());
  for (std::size_t i = 0; i < scales.size(); ++i) {
    const Symbols symbols = scales[i].symbols_of(fields[i]);
    for (std::size_t row = 0; row < symbols.size(); ++row) {
      bins.codes[(row * scales.size()) + i] = static_cast<std::uint8_t>(symbols[row]);
    }
    bins.categorical.push_back(!scales[i].numeric);
    bins.starts.push_back(bins.starts.back() + scales[i].count());
  }
  return bins;
}

void Posterior::predict(std::size_t fold, const std::uint8_t* row, std::vector<float>& out) const {
  if (classes == 0) return;
  out.resize(out.size() + classes);
  write_probabilities(forests[fold], row, std::span(out).last(classes));
}

void Posterior::check(std::size_t columns) const {
  require_sound(classes != 1 && (classes == 0) == forests.empty());
  for (const learners::Forest& forest : forests) check_forest(forest, classes, columns);
}

Symbols folds_of(const Blocks& blocks, std::size_t rows, Random& random) {
  constexpr std::size_t most_folds = 5;
  if (blocks.count < 2) return tally::folds_of({}, rows, most_folds, random);
  const Symbols folds = tally::folds_of(blocks, rows, most_folds, random);
  return columns::groups_of_codes(std::vector<double>(folds.begin(), folds.end())).of_row;
}

Posterior fit_posterior(const learners::Bins& rows, const columns::Groups& label,
                        const Symbols& fold_of, std::vector<float>& unseen,
                        const Context& context) {
  if (label.count < 2) return {};
  const std::size_t count = label.of_row.size();
  const std::size_t width = rows.categorical.size();
  const std::size_t folds = std::size_t{std::ranges::max(fold_of)} + 1;
  Posterior posterior{static_cast<std::uint32_t>(label.count),
                      std::vector<learners::Forest>(folds)};
  unseen.assign(count * label.count, 0);
  for (std::size_t fold = 0; fold < folds; ++fold) {
    std::vector<std::size_t> order = columns::every_place(count);
    const auto held =
        std::ranges::stable_partition(order, [&](std::size_t row) { return fold_of[row] != fold; });
    learners::Bins bins = rows;
    bins.split = {count - held.size(), held.size(), 0};
    learners::Variable classes{{}, label.count};
    for (std::size_t i = 0; i < count; ++i) {
      std::copy_n(rows.row(order[i]), width, &bins.codes[i * width]);
      classes.values.push_back(label.of_row[order[i]]);
    }
    learners::Forest& forest = posterior.forests[fold];
    learners::boosted_guesses(bins, classes, context, &forest);
    for (const std::size_t row : held) {
      write_probabilities(forest, rows.row(row),
                          std::span(unseen).subspan(row * label.count, label.count));
    }
  }
  return posterior;
}

}  // namespace leaklab::resample
