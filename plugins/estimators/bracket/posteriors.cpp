#include "posteriors.hpp"

#include <bit>
#include <map>
#include <numeric>

#include "exponentials.hpp"
#include "tally/counts.hpp"
#include "tally/means.hpp"

namespace leaklab::bracket {
namespace {

constexpr std::size_t first_panel_rows = 1024;
constexpr std::size_t most_panel_rows = 65536;
constexpr std::size_t trial_posteriors = 1024;
constexpr double usual_posteriors = 0x1p15;
constexpr double most_shares = 0x1p23;

// The rows that an attacker weighs against each other, class by class. Weights sum to 1.
struct Panel {
  std::vector<std::size_t> rows;
  std::vector<double> weights;
  std::vector<std::size_t> ends;  // of each class
};

// The rows of one class in one group, laid on a line that is cut into equal parts.
class Dealt {
 public:
  // Similar rows go to different parts, so that each part is much like the whole.
  Dealt(std::vector<std::size_t> rows, const columns::Groups& equal, const columns::Groups& similar,
        std::size_t most_rows)
      : total_(rows.size()) {
    std::ranges::sort(rows, {}, [&](std::size_t row) {
      return std::tuple(similar.of_row[row], equal.of_row[row], row);
    });
    for (const std::size_t row : rows) {
      if (rows_.empty() || equal.of_row[rows_.back()] != equal.of_row[row]) {
        rows_.push_back(row);
        counts_.push_back(0);
      }
      ++counts_.back();
    }
    if (rows_.size() <= most_rows) return;
    parts_ = std::bit_ceil(((total_ - 1) / most_rows) + 1);
    rows_.clear();
    for (std::size_t part = 0; part < parts_; ++part) {
      for (std::size_t i = part; i < total_; i += parts_) rows_.push_back(rows[i]);
    }
  }

  std::size_t total() const { return total_; }
  std::size_t parts() const { return parts_; }

  // A row on the edge of two parts gives each its share, so that all rows keep their weight.
  void add_to(Panel& panel, std::size_t index, double row_weight) const {
    const std::size_t from = index % parts_ * total_;
    const std::size_t to = from + total_;
    for (std::size_t i = from / parts_; i < rows_.size() && i * parts_ < to; ++i) {
      const std::size_t inside =
          parts_ == 1 ? counts_[i] : std::min(to, (i + 1) * parts_) - std::max(from, i * parts_);
      panel.rows.push_back(rows_[i]);
      panel.weights.push_back(static_cast<double>(inside) * row_weight);
    }
    panel.ends.push_back(panel.rows.size());
  }

 private:
  std::size_t total_;
  std::size_t parts_ = 1;  // a power of two
  std::vector<std::size_t> rows_;
  std::vector<std::size_t> counts_;
};

class Dealer {
 public:
  Dealer(const Cell& cell, const columns::Groups& classes, const columns::Groups& groups,
         std::size_t panel_rows)
      : cell_(cell), classes_(classes.count), groups_(groups), dealt_(groups.count) {
    const columns::Groups equal = tally::distinct_rows(cell.data);
    const columns::Groups similar = stratify(cell.data, classes, panel_rows);
    const columns::Members members(groups);
    for (std::size_t group = 0; group < groups.count; ++group) {
      std::vector<std::vector<std::size_t>> by_class(classes_);
      for (const auto row : members[group]) by_class[classes.of_row[row]].push_back(row);
      for (auto& rows : by_class) {
        // Half of a panel is shared out equally, and half by the classes' sizes.
        const std::size_t most =
            (panel_rows / classes_ / 2) + (panel_rows * rows.size() / members[group].size() / 2);
        const Dealt& own = dealt_[group].emplace_back(std::move(rows), equal, similar, most + 1);
        parts_ = std::max(parts_, own.parts());
      }
      sizes_.push_back(static_cast<double>(members[group].size()));
    }
  }

  bool whole() const { return parts_ == 1; }

  Posteriors draw(std::size_t count, Context& context) const {
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> wanted;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t group = groups_.of_row[context.random().below(groups_.of_row.size())];
      const std::size_t parts = std::ranges::max_element(dealt_[group], {}, &Dealt::parts)->parts();
      ++wanted[{group, context.random().below(parts)}];
    }
    Posteriors found{classes_, std::vector<double>(count * classes_), std::vector<double>(count),
                     ceiling(), whole()};
    std::size_t done = 0;
    for (const auto& [place, draws] : wanted) {
      fill(place.first, place.second, {done, draws}, found, context);
      done += draws;
    }
    return found;
  }

 private:
  struct Slots {
    std::size_t first;
    std::size_t count;
  };

  double ceiling() const {
    double most = 0;
    for (std::size_t group = 0; group < dealt_.size(); ++group) {
      for (const Dealt& own : dealt_[group]) {
        if (own.total() > 0) most = std::max(most, std::log(sizes_[group]) - log_of(own.total()));
      }
    }
    return most;
  }

  void fill(std::size_t group, std::size_t part, Slots slots, Posteriors& found,
            Context& context) const {
    Panel panel;
    for (const Dealt& own : dealt_[group]) own.add_to(panel, part, 1 / sizes_[group]);
    const Frame data = take_rows(cell_.data, panel.rows);
    const Frame release = apply_quietly(
        cell_.mechanism, take_rows(data, origins(panel, slots.count, context)), context);
    for (double& weight : panel.weights) weight = std::log(weight);
    // A mechanism may read all of its data at each call, so a call has many releases.
    const std::size_t rows = data.rows();
    const std::size_t step = std::clamp<std::size_t>((1U << 18) / rows, 32, 256);
    for_each_task(((slots.count - 1) / step) + 1, context, [&](std::size_t task, Context& own) {
      const std::size_t count = std::min(step, slots.count - (task * step));
      std::vector<double> block(count * rows);
      cell_.mechanism.log_density(data, slice_rows(release, task * step, count), block, own);
      std::vector<float> terms(rows);
      for (std::size_t i = 0; i < count; ++i) {
        scaled_exponentials(std::span(block).subspan(i * rows, rows), panel.weights.data(),
                            -infinity, terms.data());
        record(group, panel, terms, slots.first + (task * step) + i, found);
      }
    });
  }

  static std::vector<std::size_t> origins(const Panel& panel, std::size_t count, Context& context) {
    std::vector<double> below(panel.weights.size());
    std::partial_sum(panel.weights.begin(), panel.weights.end(), below.begin());
    std::vector<std::size_t> drawn(count);
    for (std::size_t& origin : drawn) {
      origin = std::upper_bound(below.begin(), below.end() - 1, context.random().uniform()) -
               below.begin();
    }
    return drawn;
  }

  void record(std::size_t group, const Panel& panel, std::span<const float> terms, std::size_t slot,
              Posteriors& found) const {
    const auto shares = std::span(found.shares).subspan(slot * classes_, classes_);
    for (std::size_t label = 0, first = 0; label < classes_; first = panel.ends[label++]) {
      shares[label] = sum_of(terms.subspan(first, panel.ends[label] - first));
    }
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    if (!(total > 0)) {
      throw std::runtime_error("the mechanism's density is 0 or undefined at its own release");
    }
    for (std::size_t label = 0; label < classes_; ++label) {
      const double share = shares[label] /= total;
      const double prior = static_cast<double>(dealt_[group][label].total()) / sizes_[group];
      if (share > 0) found.divergences[slot] += share * std::log(share / prior);
    }
  }

  const Cell& cell_;
  std::size_t classes_;
  const columns::Groups& groups_;
  std::vector<std::vector<Dealt>> dealt_;  // by group and class
  std::vector<double> sizes_;              // of the groups
  std::size_t parts_ = 1;
};

}  // namespace

PosteriorDraws draw_posteriors(const Problem& problem, const columns::Groups& classes,
                               const columns::Groups& groups, double expected, Context& context) {
  const double width = std::max(1.0, static_cast<double>(problem.cell.release.columns()) / 16);
  for (std::size_t rows = first_panel_rows;; rows *= 4) {
    const Dealer dealer(problem.cell, classes, groups, rows);
    Posteriors pilot = dealer.draw(trial_posteriors, context);
    const double error = std::sqrt(tally::variance(pilot.divergences) / trial_posteriors);
    const bool too_high = tally::mean(pilot.divergences) - error > (1.02 * expected) + 2e-4;
    if (too_high && !dealer.whole() && rows < most_panel_rows) continue;
    // Four times the rows get half the draws.
    const double slower = std::sqrt(static_cast<double>(rows) / first_panel_rows);
    const double count = std::min(usual_posteriors * problem.effort / width / slower,
                                  most_shares / static_cast<double>(classes.count));
    return {std::move(pilot),
            dealer.draw(std::max(static_cast<std::size_t>(count), trial_posteriors), context)};
  }
}

double end_of(std::span<const double> terms, std::span<const double> pilot, const Flank& flank) {
  constexpr double rounding = 1e-6;  // densities are summed in single precision
  const End end = betting_end(terms, {tally::mean(pilot), tally::variance(pilot)}, flank);
  return std::max(0.0, end.mean + (flank.sign * (end.margin() + rounding)));
}

}  // namespace leaklab::bracket
