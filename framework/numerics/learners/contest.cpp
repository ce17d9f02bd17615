#include "learners/contest.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numbers>

#include "columns/gaps.hpp"
#include "columns/transform.hpp"
#include "dependent/layout.hpp"
#include "learners/linear.hpp"
#include "tally/counts.hpp"

namespace leaklab::learners {
namespace {

constexpr std::size_t fewest_rows = 40;
constexpr std::size_t most_scored_classes = 64;  // linear models and trees hold a score for each

struct Entry {
  std::string learner;
  Guesses guesses;
};

Variable classes_of(FrameView frame) {
  const columns::Groups groups = tally::distinct_rows(frame);
  return {{groups.of_row.begin(), groups.of_row.end()}, std::max<std::size_t>(groups.count, 2)};
}

// The ratio of a column's range to that of its standardised form.
double spread_of(std::span<const double> values, std::span<const double> standardised) {
  const auto [low, high] = std::ranges::minmax(values);
  const auto [least, most] = std::ranges::minmax(standardised);
  return most > least ? (high / 2 - low / 2) / (most / 2 - least / 2) : 1;
}

Guesses blind_guesses(const Variable& label, const Split& split) {
  const std::vector<double> prior = prior_of(label, split);
  const auto commonest = static_cast<double>(std::ranges::max_element(prior) - prior.begin());
  Guesses guesses;
  for (std::size_t row = split.training; row < split.rows(); ++row) {
    guesses.push_back(label.categorical()
                          ? Guess{commonest, -std::log(prior[label.code(row)]), prior[1]}
                          : Guess{prior[0], std::pow(prior[0] - label.values[row], 2)});
  }
  return guesses;
}

std::vector<double> hits(const Guesses& guesses, const Variable& label, const Split& split) {
  std::vector<double> result(guesses.size());
  for (std::size_t i = 0; i < result.size(); ++i) {
    result[i] = guesses[i].value == label.values[split.training + i] ? 1 : 0;
  }
  return result;
}

std::vector<double> test_hits(std::span<const Entry> entries, const Variable& label,
                              const Split& split) {
  const auto validation = static_cast<std::ptrdiff_t>(split.validation);
  const auto most_accurate = std::ranges::max_element(entries, {}, [&](const Entry& entry) {
    const auto all = hits(entry.guesses, label, split);
    return std::accumulate(all.begin(), all.begin() + validation, 0.0);
  });
  const auto all = hits(most_accurate->guesses, label, split);
  return {all.begin() + validation, all.end()};
}

Performance class_performance(const Guesses& guesses, const Split& split) {
  Performance performance;
  for (const Guess& guess : std::span(guesses).subspan(split.validation)) {
    performance.log_loss.push_back(guess.loss);
    performance.positive.push_back(guess.positive);
  }
  return performance;
}

Performance number_performance(const Guesses& guesses, const Split& split, double variance,
                               double spread) {
  const double constant = std::log(2 * std::numbers::pi * variance) / 2 + std::log(spread);
  Performance performance;
  for (const Guess& guess : std::span(guesses).subspan(split.validation)) {
    performance.squared.push_back(guess.loss);
    performance.log_loss.push_back(constant + guess.loss / variance / 2);
  }
  return performance;
}

// The first entry is the blind guess.
Result judge(std::span<const Entry> entries, FrameView columns, const Variable& label,
             const Split& split) {
  const auto loss = [&](const Entry& entry) { return validation_loss(entry.guesses, split); };
  const Entry& blind = entries.front();
  const Entry& winner = *std::ranges::min_element(entries, {}, loss);
  Result result{};
  for (const ColumnView column : columns) {
    result.name += (result.name.empty() ? "" : "+") + column.name();
  }
  result.classes = label.classes;
  result.winner = winner.learner;
  const auto truth = std::span(label.values).last(split.test);
  result.truth.assign(truth.begin(), truth.end());
  if (label.categorical()) {
    result.validation_gain = loss(blind) - loss(winner);
    result.best = class_performance(winner.guesses, split);
    result.blind = class_performance(blind.guesses, split);
    result.best.correct = test_hits(entries, label, split);
    result.blind.correct = test_hits(entries.first(1), label, split);
    return result;
  }
  result.spread = spread_of(columns[0].values(), label.values);
  // An exact guess would have infinite density. That of a whole number stops at 1.
  const bool whole = columns[0].type() == ColumnType::integer;
  const double least =
      std::max(1e-12, whole ? 0.5 / std::numbers::pi / std::pow(result.spread, 2) : 0);
  const double before = std::max(least, loss(blind));
  const double after = std::max(least, loss(winner));
  result.validation_gain = std::log(before / after) / 2;
  result.best = number_performance(winner.guesses, split, after, result.spread);
  result.blind = number_performance(blind.guesses, split, before, result.spread);
  return result;
}

// Puts the rows of whole blocks into the three parts, at least as many as `wanted` into the last
// two. Rows that are close to a later part's are left out.
Split split_by_blocks(std::vector<std::size_t>& order, Split wanted, const Blocks& blocks,
                      Random& random) {
  const Blocks own = blocks.of_rows(order);
  const std::vector<columns::Row> sizes = columns::sizes({own.of_row, own.count});
  std::vector<std::size_t> part_of(own.count);
  Split filled;
  std::size_t dealt = 0;
  for (const std::size_t block : random.permutation(own.count)) {
    // An error takes two blocks.
    if (dealt++ < 2 || filled.test < wanted.test) {
      part_of[block] = 2;
      filled.test += sizes[block];
    } else if (filled.validation < wanted.validation) {
      part_of[block] = 1;
      filled.validation += sizes[block];
    }
  }
  std::array<std::vector<std::size_t>, 3> parts;
  for (std::size_t i = 0; i < order.size(); ++i)
    parts.at(part_of[own.of_row[i]]).push_back(order[i]);
  auto& [training, validation, test] = parts;
  dependent::keep_apart(validation, test, blocks);
  dependent::keep_apart(training, test, blocks);
  dependent::keep_apart(training, validation, blocks);
  if (validation.empty() || 4 * training.size() < fewest_rows) {
    throw Skipped(fmt::format(
        "{} groups, or stretches of time, are too few to learn from some and score on others",
        own.count));
  }
  order.clear();
  for (const auto& part : parts) order.insert(order.end(), part.begin(), part.end());
  return {training.size(), validation.size(), test.size()};
}

}  // namespace

bool is_class(FrameView label) {
  return label.columns() > 1 || label[0].categorical() || tally::distinct_rows(label).count <= 2;
}

void Options::declare(Parameters& parameters) {
  parameters.add("learner", learner, "One learner, or the best of the three on validation rows")
      .one_of({"best", "linear", "neighbours", "trees"});
  parameters.add("max_rows", max_rows, "Use a random sample of at most this many rows")
      .at_least(fewest_rows);
}

Contest::Contest(FrameView inputs, const Blocks& blocks, Options options, Context& context)
    : options_(std::move(options)),
      context_(context),
      order_(context.random().permutation(inputs.rows())) {
  if (inputs.columns() == 0) throw Skipped("the release has no column to guess from");
  if (order_.size() < fewest_rows) {
    throw Skipped("learning and scoring need at least " + std::to_string(fewest_rows) + " rows");
  }
  if (order_.size() > options_.max_rows) {
    order_.resize(options_.max_rows);
    context.note("used a sample of " + std::to_string(order_.size()) + " rows (max_rows)");
  }
  const std::size_t validation = order_.size() * 15 / 100;
  const std::size_t test = order_.size() / 4;
  inputs_.split = {order_.size() - validation - test, validation, test};
  if (!blocks.empty()) {
    inputs_.split = split_by_blocks(order_, inputs_.split, blocks, context.random());
    tested_ = blocks.of_rows(std::span(order_).last(inputs_.split.test));
  }
  for (std::size_t i = 0; i < inputs.columns(); ++i) {
    const Frame column = take_rows(inputs.slice_columns(i, 1), order_);
    inputs_.columns.push_back(column[0].categorical()
                                  ? classes_of(column)
                                  : Variable{columns::standardised(column[0].values())});
  }
  if (enters("neighbours")) nearest_.emplace(inputs_, context);
  if (enters("trees")) bins_.emplace(inputs_);
}

bool Contest::enters(std::string_view learner) const {
  return options_.learner == "best" || options_.learner == learner;
}

Result Contest::run(FrameView label) const {
  const Frame shuffled = take_rows(label, order_);
  const Variable wanted = is_class(label) ? classes_of(shuffled)
                                          : Variable{columns::standardised(shuffled[0].values())};
  std::vector<Entry> entries{{"blind", blind_guesses(wanted, inputs_.split)}};
  if (wanted.classes <= most_scored_classes) {
    if (enters("linear")) entries.push_back({"linear", linear_guesses(inputs_, wanted, context_)});
    if (bins_) entries.push_back({"trees", boosted_guesses(*bins_, wanted, context_)});
  } else {
    const std::string reason = "\"" + label[0].name() + "\" has over " +
                               std::to_string(most_scored_classes) +
                               " classes, which only the neighbours can guess";
    if (!nearest_) throw Skipped(reason);
    context_.warn(reason + ": a stronger learner may do better");
  }
  if (nearest_) entries.push_back({"neighbours", nearest_->guesses(wanted)});
  Result result = judge(entries, shuffled, wanted, inputs_.split);
  result.blocks = tested_;
  return result;
}

std::vector<Result> Contest::run_all(FrameView labels) const {
  Frame classes;
  std::vector<Result> results;
  for (std::size_t i = 0; i < labels.columns(); ++i) {
    if (is_class(labels.slice_columns(i, 1))) {
      classes.borrow(labels[i]);
    } else {
      results.push_back(run(labels.slice_columns(i, 1)));
    }
  }
  if (classes.columns() > 0) results.insert(results.begin(), run(classes));
  return results;
}

std::vector<Result> guess_known(FrameView inputs, FrameView labels, const Options& options,
                                Context& context) {
  Frame complete;
  Frame classes;
  std::vector<Frame> with_gaps;
  const std::size_t count = columns::without_marks(labels).columns();
  for (std::size_t i = 0; i < count; ++i) {
    Frame label = columns::with_its_mark(labels, i);
    if (is_class(labels.slice_columns(i, 1))) classes.borrow(label.view());
    if (columns::rows_unless(columns::gap_rows(label)).size() == labels.rows()) {
      complete.borrow(labels[i]);
    } else {
      with_gaps.push_back(std::move(label));
    }
  }
  // Each alone, so that a gap in one hides nothing about another, and then all classes together.
  if (!with_gaps.empty() && columns::without_marks(classes).columns() > 1) {
    with_gaps.push_back(std::move(classes));
  }
  std::vector<Result> results;
  if (complete.columns() > 0)
    results = Contest(inputs, context.blocks(), options, context).run_all(complete);
  for (const Frame& marked : with_gaps) {
    const std::vector<std::size_t> rows = columns::rows_unless(columns::gap_rows(marked));
    const Frame label = take_rows(columns::without_marks(marked), rows);
    const std::string known =
        fmt::format("{} is known in {} of {} rows", fmt::join(label.view().names(), "+"),
                    rows.size(), labels.rows());
    try {
      results.push_back(
          Contest(take_rows(inputs, rows), context.blocks().of_rows(rows), options, context)
              .run(label));
      context.note(known + ", and only those are guessed");
    } catch (const Skipped& reason) {
      context.warn(known + ", and is not guessed: " + reason.what());
    }
  }
  return results;
}

}  // namespace leaklab::learners
