#include "fit.hpp"

#include <fmt/format.h>

#include <numeric>

#include "columns/gaps.hpp"
#include "recoding/alphabet.hpp"
#include "tally/counts.hpp"

namespace leaklab::resample {
namespace {

constexpr std::size_t most_predicted_classes = 32;  // the trees hold a score for each
constexpr std::size_t target_bins = 8;

Reading reading_of(const Field& field, const Options& options) {
  constexpr std::size_t most_bins = 32;
  constexpr std::size_t most_categories = 512;
  Reading reading{field.column.categorical() ? scale_of(field, most_categories, options.min_count)
                                             : scale_of(field, most_bins, 2 * options.min_count),
                  options.keeps(field.column.name())};
  const Scale& scale = reading.scale;
  if (!scale.numeric) return reading;
  std::vector<double> counts = counts_of(scale.symbols_of(field), scale.count());
  counts.pop_back();
  const double known = std::max(1.0, std::accumulate(counts.begin(), counts.end(), 0.0));
  double below = 0;
  for (const double count : counts) {
    reading.ranks.push_back(static_cast<float>(((below + (count / 2)) / known) - 0.5));
    below += count;
  }
  return reading;
}

std::vector<Symbols> strata_of(const Channel& channel, const std::vector<Symbols>& symbols) {
  constexpr std::size_t most_strata = 128;
  constexpr std::size_t fewest_rows = 20;
  std::map<Symbols, std::size_t> counts;
  for (std::size_t row = 0; row < symbols.front().size(); ++row) {
    ++counts[channel.kept_of(symbols, row)];
  }
  std::vector<Symbols> strata;
  for (const auto& [kept, count] : counts) {
    if (!kept.empty() && count >= fewest_rows) strata.push_back(kept);
  }
  std::ranges::stable_sort(strata, std::greater{}, [&](const Symbols& one) { return counts[one]; });
  strata.resize(std::min(strata.size(), most_strata));
  std::ranges::sort(strata);
  return strata;
}

// For each of a column's features, so that knowing the column is worth 1. A row drawn from its cell
// then resembles it by just that worth: as Cohen's kappa, or as a correlation of ranks.
std::vector<double> worth_of(const Reading& reading, const Symbols& symbols) {
  std::vector<double> shares = counts_of(symbols, reading.scale.count());
  for (double& share : shares) share /= static_cast<double>(symbols.size());
  const auto over = [](double top, double variance) {
    return variance > 1e-9 ? top / variance : 0;
  };
  if (!reading.scale.numeric) {
    return std::vector(reading.features(), over(1, 1 - linear::dot(shares, shares)));
  }
  double variance = 0;
  for (Symbol bin = 0; bin < reading.scale.known; ++bin) {
    variance += shares[bin] * reading.ranks[bin] * reading.ranks[bin];
  }
  const double gaps = shares.back();
  return {over(1 - gaps, variance), over(gaps, gaps * (1 - gaps))};
}

// As `bracket` tells them apart, where it can.
columns::Groups judged_secrets(FrameView secret, const Context& context) {
  constexpr std::size_t most_classes = 1024;
  constexpr std::size_t bins = 16;
  columns::Groups exact = tally::distinct_rows(secret);
  if (exact.count <= most_classes &&
      (tally::all_categorical(secret) || exact.count * 10 <= secret.rows())) {
    return exact;
  }
  columns::Groups binned = classes_of(secret, bins, most_classes);
  context.warn(fmt::format("the fit sees the secret in {} bins, and so a little less than it leaks",
                           binned.count));
  return binned;
}

class Fitter {
 public:
  Fitter(FrameView secret, FrameView data, FrameView target, const Options& options,
         Context& context)
      : secret_(secret),
        data_(data),
        target_(target),
        options_(options),
        context_(context),
        fields_(fields_of(data)) {}

  Fit run() {
    Fit fit;
    Channel& channel = fit.channel;
    read_columns(fit);
    const std::vector<Symbols> symbols = channel.symbols_of(fields_);
    channel.strata = strata_of(channel, symbols);
    Problem problem;
    predict(channel, problem);
    weigh(channel, symbols, problem);
    for (std::size_t row = 0; row < data_.rows(); ++row) {
      channel.add_entries(symbols, row, predicted(channel, row), problem.features.entries);
    }
    problem.features.width = problem.features.entries.size() / data_.rows();

    const Guard guard{judged_secrets(secret_, context_), shown_beside(), context_.blocks(),
                      options_.margin};
    const double budget = aim();
    const Solution found = solve(problem, guard, budget, options_.cells, context_);
    report(found, budget);
    channel.weights.assign(found.weights.values().begin(), found.weights.values().end());
    channel.shares = found.shares;
    const double total = std::accumulate(found.shares.begin(), found.shares.end(), 0.0);
    for (double& share : channel.shares) share /= total;
    channel.erasure = found.erasure;
    if (options_.decode) {
      fit.generator = fit_generator(fields_, channel, drawn_cells(channel, problem.features),
                                    options_.min_count, options_.blur, context_);
    }
    return fit;
  }

 private:
  void read_columns(Fit& fit) const {
    constexpr std::size_t most_fine_symbols = 255;  // with the gap, a byte
    constexpr std::size_t fewest_fine_rows = 3;
    for (const Field& field : fields_) {
      fit.names.push_back(field.column.name());
      fit.channel.readings.push_back(reading_of(field, options_));
      fit.channel.fine.push_back(scale_of(field, most_fine_symbols, fewest_fine_rows));
    }
  }

  double target_weight() const {
    constexpr double usual = 0.8;
    return target_.columns() == 0 ? 0 : options_.target_weight.value_or(usual);
  }

  // A target that is released is no function of the row, so it is predicted with the secret.
  void predict(Channel& channel, Problem& problem) {
    constexpr std::size_t secret_bins = 16;
    const learners::Bins bytes = bytes_of(channel.fine, fields_);
    const Symbols folds = folds_of(context_.blocks(), data_.rows(), context_.random());
    columns::Groups targets = columns::one_group(data_.rows());
    if (target_.columns() > 0) targets = classes_of(target_, target_bins, most_predicted_classes);
    if (target_weight() > 0 && targets.count > 1) {
      channel.target = fit_posterior(bytes, targets, folds, of_target_, context_);
      problem.target_classes = targets.count;
      problem.target_worth = target_weight() / tally::entropy(tally::shares(targets));
    }
    if (!options_.max_leakage) return;
    if (!options_.include_target) targets = columns::one_group(data_.rows());
    const columns::Groups secrets = columns::crossed(
        classes_of(secret_, secret_bins,
                   std::max<std::size_t>(2, most_predicted_classes / targets.count)),
        targets);
    channel.secret = fit_posterior(bytes, secrets, folds, of_secret_, context_);
    if (channel.secret.classes == 0) return;
    const std::vector<std::size_t> examples = tally::first_rows(secrets);
    for (std::size_t stratum = 0; stratum <= channel.strata.size(); ++stratum) {
      for (const std::size_t row : examples) {
        problem.shown.push_back((stratum * targets.count) + targets.of_row[row]);
      }
    }
  }

  std::vector<float> predicted(const Channel& channel, std::size_t row) const {
    std::vector<float> shares;
    for (const auto& [all, classes] : {std::pair(&of_target_, channel.target.classes),
                                       std::pair(&of_secret_, channel.secret.classes)}) {
      std::ranges::copy(std::span(*all).subspan(row * classes, classes), back_inserter(shares));
    }
    return shares;
  }

  void weigh(const Channel& channel, const std::vector<Symbols>& symbols, Problem& problem) const {
    // Small against the worth of the weightiest part, of which randomness costs about this share.
    constexpr double softness = 0.005;
    std::vector<double> weights;
    for (const Field& field : fields_) {
      const auto given = options_.weights.find(field.column.name());
      const double weight = given == options_.weights.end() ? 1 : given->second;
      weights.push_back(options_.keeps(field.column.name()) ? 0 : weight);
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    if (total == 0 && target_weight() == 0) {
      throw BadInput(R"(every column has a weight of 0 in "weights", and there is no target)");
    }
    problem.worth = {0};
    for (std::size_t i = 0; i < weights.size(); ++i) {
      weights[i] *= total > 0 ? (1 - target_weight()) / total : 0;
      if (channel.readings[i].kept) continue;
      for (const double worth : worth_of(channel.readings[i], symbols[i])) {
        problem.worth.push_back(weights[i] * worth);
      }
    }
    problem.softness = softness * std::max(std::ranges::max(weights), target_weight() / 2);
  }

  columns::Groups shown_beside() const {
    Frame shown;
    for (const ColumnView column : data_) {
      if (options_.keeps(columns::marked_name(column))) shown.borrow(column);
    }
    if (options_.include_target) shown.borrow(target_);
    return shown.columns() > 0 ? tally::distinct_rows(shown) : columns::one_group(data_.rows());
  }

  double aim() const {
    if (options_.max_leakage) return *options_.max_leakage;
    context_.warn(
        "resample has no max_leakage, so its cells are chosen with no regard to the secret");
    return HUGE_VAL;
  }

  void report(const Solution& found, double budget) const {
    context_.metric(recoding::metric_of_fit("leakage", found.leakage.own, "nats"));
    context_.metric(recoding::metric_of_fit("cells", static_cast<double>(found.shares.size()), ""));
    context_.metric(recoding::metric_of_fit("explained", found.utility, ""));
    if (found.shares.size() > 1 || options_.cells == 1) return;
    const bool shows_more = !options_.keep.empty() || options_.include_target;
    context_.warn(
        shows_more && found.leakage.guarded >= budget
            ? "what is released unchanged uses up the budget by itself, so there is one cell"
            : "there is one cell at this budget and number of rows: rows keep nothing of their "
              "own");
  }

  Symbols drawn_cells(const Channel& channel, const Features& features) const {
    Symbols cells(features.rows());
    std::vector<double> shares(channel.shares.size());
    for (std::size_t row = 0; row < cells.size(); ++row) {
      channel.probabilities(features[row], shares);
      cells[row] = static_cast<Symbol>(place_of(context_.random().uniform(), shares));
    }
    return cells;
  }

  FrameView secret_;
  FrameView data_;
  FrameView target_;
  const Options& options_;
  Context& context_;
  std::vector<Field> fields_;
  std::vector<float> of_target_;
  std::vector<float> of_secret_;
};

}  // namespace

Fit fit_rows(FrameView secret, FrameView data, FrameView target, const Options& options,
             Context& context) {
  if (data.rows() <= options.max_rows) {
    return Fitter(secret, data, target, options, context).run();
  }
  std::vector<std::size_t> rows = context.random().permutation(data.rows());
  rows.resize(options.max_rows);
  context.note(fmt::format("resample is fitted on a sample of {} rows (max_rows)", rows.size()));
  context.set_blocks(context.blocks().of_rows(rows));
  return Fitter(take_rows(secret, rows), take_rows(data, rows), take_rows(target, rows), options,
                context)
      .run();
}

}  // namespace leaklab::resample
