// Information from the counts of binned columns, with categories as they are:
//
//   I = H(A, C) + H(B, C) − H(A, B, C) − H(C),  H = −Σ p log p + (occupied cells − 1) / 2n
//
// where C is what is given, if anything. The last term is the correction of Miller (1955) and
// Madow.
//
// Binning loses information, so it reads low on strong dependence. It reads high once cells hold
// only a few rows each, which is soon in more than three or four numeric columns.
#include <algorithm>
#include <cmath>
#include <leaklab/plugin.hpp>
#include <optional>
#include <string>
#include <unordered_set>
#include <utility>

#include "columns/groups.hpp"
#include "columns/inputs.hpp"
#include "columns/order.hpp"
#include "columns/transform.hpp"
#include "special/special.hpp"

namespace leaklab::histogram {
namespace {

using columns::Groups;

// Equal values always share a bin, and a column with no more distinct values than bins keeps each
// value apart. `place_of` puts a run of equal values between 0 and 1, in order.
template <class Place>
Groups binned(const columns::Sorted& order, std::size_t bins, Place place_of) {
  std::size_t distinct = 0;
  columns::for_each_run(order.values, [&](std::size_t, std::size_t) { ++distinct; });

  Groups groups{std::vector<columns::Row>(order.rows.size()), 0};
  std::size_t previous = bins;
  columns::for_each_run(order.values, [&](std::size_t first, std::size_t last) {
    const double scaled = place_of(first, last) * static_cast<double>(bins);
    const std::size_t bin = std::min(static_cast<std::size_t>(scaled), bins - 1);
    if (bin != previous || distinct <= bins) ++groups.count;
    previous = bin;
    for (std::size_t i = first; i < last; ++i) {
      groups.of_row[order.rows[i]] = static_cast<columns::Row>(groups.count - 1);
    }
  });
  return groups;
}

Groups equal_mass_bins(columns::Values values, std::size_t bins) {
  const double half_row = 0.5 / static_cast<double>(values.size());
  return binned(columns::sorted(values), bins, [&](std::size_t first, std::size_t last) {
    return static_cast<double>(first + last) * half_row;
  });
}

Groups equal_width_bins(columns::Values values, std::size_t bins) {
  const columns::Sorted order = columns::sorted(values);
  // Halves, because the whole range could overflow.
  const double low = order.values.front() / 2;
  const double range = order.values.back() / 2 - low;
  return binned(order, bins, [&](std::size_t first, std::size_t /*last*/) {
    return range > 0 ? (order.values[first] / 2 - low) / range : 0;
  });
}

// Stops counting at `limit`.
std::size_t distinct_values(columns::Values values, std::size_t limit) {
  std::unordered_set<double> seen;
  for (std::size_t row = 0; row < values.size() && seen.size() < limit; ++row) {
    seen.insert(values[row]);
  }
  return seen.size();
}

// The cells of a set of columns.
class Cells {
 public:
  explicit Cells(Groups groups) : groups_(std::move(groups)) {
    const auto rows = static_cast<double>(groups_.of_row.size());
    for (const columns::Row size : columns::sizes(groups_)) {
      log_sizes_.push_back(std::log(size));
      entropy_ -= size / rows * std::log(size / rows);
    }
  }

  [[nodiscard]] const Groups& groups() const { return groups_; }
  [[nodiscard]] double occupied() const { return static_cast<double>(groups_.count); }
  [[nodiscard]] double entropy() const { return entropy_; }
  [[nodiscard]] double log_size(std::size_t row) const { return log_sizes_[groups_.of_row[row]]; }

 private:
  Groups groups_;
  std::vector<double> log_sizes_;
  double entropy_ = 0;
};

// `a` and `b` are already crossed with `given`.
Estimate miller_madow(const Cells& joint, const Cells& a, const Cells& b, const Cells& given,
                      bool with_interval) {
  const std::size_t count = joint.groups().of_row.size();
  double sum = 0;
  double squares = 0;
  for (std::size_t row = 0; row < count; ++row) {
    const double ratio =
        joint.log_size(row) + given.log_size(row) - (a.log_size(row) + b.log_size(row));
    sum += ratio;
    squares += ratio * ratio;
  }
  const auto rows = static_cast<double>(count);
  const double plug_in = sum / rows;
  const double degrees = joint.occupied() + given.occupied() - a.occupied() - b.occupied();
  const double nats = plug_in - degrees / (2 * rows);
  if (!with_interval) return {nats};

  // Under independence 2n times the plug-in is chi-square. Otherwise its variance is that of the
  // log ratio over n, which is about twice the information while that is small.
  const double variance = std::max(squares / rows - plug_in * plug_in, 0.0);
  const double slope = plug_in > 1e-12 ? variance / plug_in : 2;
  const special::Range range = special::chi_square_interval(
      nats, {std::max(std::abs(degrees), 1.0) / (2 * rows * rows), slope / rows});
  return {nats, range.low, range.high, Interval::sampling};
}

// The most bins a column that leave about ten rows for each possible cell. A column with few
// distinct values takes no more bins than it has values, and leaves the rest to the others.
std::size_t default_bins(FrameView all) {
  const auto rows = static_cast<double>(all.rows());
  const auto most = static_cast<std::size_t>(std::sqrt(rows));
  columns::Views codes;
  std::vector<std::size_t> distinct;
  for (const ColumnView column : all) {
    if (column.categorical()) {
      codes.push_back(column.values());
    } else {
      distinct.push_back(distinct_values(column.values(), most));
    }
  }
  const auto categories = static_cast<double>(columns::groups_of_codes(codes, all.rows()).count);
  std::size_t bins = 2;
  for (; bins < most; ++bins) {
    double cells = categories;
    for (const std::size_t values : distinct) {
      cells *= static_cast<double>(std::min(values, bins + 1));
    }
    if (cells > rows / 10) break;
  }
  return bins;
}

// Whether some bin holds different values, and so loses information.
bool merges_values(FrameView frame, std::size_t bins) {
  for (const ColumnView column : frame) {
    if (!column.categorical() && distinct_values(column.values(), bins + 1) > bins) return true;
  }
  return false;
}

class Histogram {
 public:
  static constexpr auto name = "histogram";
  static constexpr auto summary = "Counts in bins; the one for categories, rough for numbers";
  static GapTreatment gap_treatment() { return GapTreatment::marked; }

  void declare(Parameters& parameters) {
    parameters
        .add("bins", bins_, "Bins of each numeric column; if unset, about ten rows fall in a cell")
        .at_least(2)
        .at_most(1e9);
    parameters.add("binning", binning_, "Whether the bins have equal mass or equal width")
        .one_of({"mass", "width"});
    options_.declare(parameters);
  }

  Estimate estimate(FrameView a, FrameView b, Context& context) const {
    return estimate_given(a, b, {}, context);
  }

  Estimate estimate_given(FrameView a, FrameView b, FrameView given, Context& context) const {
    if (!columns::check_inputs(a, b, given, context)) return columns::no_information(options_);
    Frame all = side_by_side(a, b);
    all.borrow(given);
    const std::size_t bins = bins_ ? *bins_ : default_bins(all);
    const Cells known(split(columns::one_group(a.rows()), given, bins));
    const Cells first(split(known.groups(), a, bins));
    const Cells second(split(known.groups(), b, bins));
    const Cells joint(columns::crossed(first.groups(), second.groups()));
    const Estimate result = miller_madow(joint, first, second, known, options_.interval);

    if (joint.groups().count > a.rows() / 5) {
      context.warn("too few rows (" + std::to_string(a.rows()) + ") for " +
                   std::to_string(joint.groups().count) +
                   " occupied cells: the estimate can be far off, mostly high");
    }
    if (!bins_ && bins < 6 && merges_values(all, bins)) {
      context.warn("too few rows (" + std::to_string(a.rows()) + ") for more than " +
                   std::to_string(bins) + " bins a column: such coarse bins miss much information");
    }
    if (binning_ == "width") warn_of_crowding(all, bins, context);
    // The entropy of a side's bins caps the estimate.
    const auto caps = [&](FrameView side, const Cells& cells) {
      return result.value > (cells.entropy() - known.entropy()) / 2 && merges_values(side, bins);
    };
    if (caps(a, first) || caps(b, second)) {
      context.warn(
          "the estimate is near the ceiling that the bins set: the truth may be much higher, or "
          "infinite");
    }
    return result;
  }

 private:
  // An outlier or a long tail stretches the bins until one holds what equal masses would tell
  // apart.
  void warn_of_crowding(FrameView frame, std::size_t bins, const Context& context) const {
    const auto fullest = [](const Groups& groups) {
      return std::ranges::max(columns::sizes(groups));
    };
    for (const ColumnView column : frame) {
      if (column.categorical()) continue;
      const std::size_t crowd = fullest(bins_of(column, bins));
      if (4 * crowd < 3 * frame.rows() ||
          4 * fullest(equal_mass_bins(column.values(), bins)) > 3 * crowd)
        continue;
      context.warn("one bin of \"" + column.name() + "\" holds " + std::to_string(crowd) + " of " +
                   std::to_string(frame.rows()) +
                   R"( rows, so the estimate is too low; binning = "mass" is immune to outliers)");
    }
  }

  [[nodiscard]] Groups bins_of(const ColumnView& column, std::size_t bins) const {
    const columns::Values values = column.values();
    if (column.categorical()) return columns::groups_of_codes(values);
    // Of the three maps and two kinds of bin, only this pair differs from the raw column's bins.
    if (binning_ == "width" && options_.preprocess == "rank") {
      return equal_width_bins(columns::normal_scores(values), bins);
    }
    return binning_ == "mass" ? equal_mass_bins(values, bins) : equal_width_bins(values, bins);
  }

  [[nodiscard]] Groups split(Groups groups, FrameView frame, std::size_t bins) const {
    for (const ColumnView column : frame) groups = columns::crossed(groups, bins_of(column, bins));
    return groups;
  }

  std::optional<std::size_t> bins_;
  std::string binning_ = "mass";
  columns::Options options_;
};

}  // namespace
}  // namespace leaklab::histogram

LEAKLAB_ESTIMATOR(leaklab::histogram::Histogram)
