// Whether the release, taken as a table, says what the real one says: the total variation of each
// column and of pairs, and a model of the target. Beside each figure stands the same for two random
// halves of the real table, which is what sampling alone gives. The tables may differ in length.
// It looks at no three columns together but through the model, and at numbers only by their
// deciles.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <leaklab/plugin.hpp>
#include <set>

#include "columns/gaps.hpp"
#include "fidelity/margins.hpp"
#include "fidelity/model.hpp"
#include "linear/matrix.hpp"
#include "tally/blocks.hpp"
#include "tally/means.hpp"

namespace leaklab::fidelity {
namespace {

// Both tables' rows in random orders, which agree if the rows pair up.
class Orders {
 public:
  Orders(const Cell& cell, bool paired, Context& context)
      : real_(tally::shuffled_by_block(context.blocks(), cell.data.rows(), context.random())),
        released_(paired ? real_ : context.random().permutation(cell.release.rows())) {}

  Part all(Which side) const { return {side, side == real ? real_ : released_}; }
  Part first_half(Which side) const {
    const auto rows = all(side).rows;
    return {side, rows.first(std::min(rows.size(), real_.size() / 2))};
  }
  Part second_half() const { return {real, std::span(real_).subspan(real_.size() / 2)}; }

 private:
  std::vector<std::size_t> real_;
  std::vector<std::size_t> released_;
};

Part head(Part part, std::size_t most) {
  return {part.side, part.rows.first(std::min(most, part.rows.size()))};
}

void report(const std::string& name, double value, double of_halves, const Context& context) {
  context.metric({name, value});
  context.metric({"halves_" + name, of_halves});
}

std::string quoted_few(std::vector<std::string> names) {
  constexpr std::size_t most_named = 8;
  const std::size_t more = names.size() - std::min(names.size(), most_named);
  names.resize(names.size() - more);
  return fmt::format("\"{}\"{}", fmt::join(names, "\", \""),
                     more > 0 ? fmt::format(" and {} more", more) : "");
}

void warn_of_columns(const std::vector<Matched>& all, const Orders& orders,
                     const Context& context) {
  std::vector<std::string> lost;
  std::vector<std::string> collapsed;
  for (const Matched& column : all) {
    if (column.lost) lost.push_back(column.name);
    if (has_collapsed(column, orders.all(real), orders.all(released))) {
      collapsed.push_back(column.name);
    }
  }
  if (!lost.empty()) {
    context.warn("missing from the release, or of another type there, and so wholly different: " +
                 quoted_few(lost));
  }
  if (!collapsed.empty()) {
    context.warn("collapsed in the release, to under half the variety of the real column: " +
                 quoted_few(collapsed));
  }
}

// All pairs of columns, or that many at random.
std::set<std::pair<std::size_t, std::size_t>> pairs_among(std::size_t count, std::size_t most,
                                                          Context& context) {
  std::set<std::pair<std::size_t, std::size_t>> pairs;
  if (count * (count - 1) / 2 <= most) {
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t j = i + 1; j < count; ++j) pairs.emplace(i, j);
    }
    return pairs;
  }
  context.note(fmt::format("two_way is over {} random pairs of columns (max_pairs)", most));
  while (pairs.size() < most) {
    const std::size_t i = context.random().below(count);
    const std::size_t j = context.random().below(count);
    if (i != j) pairs.insert(std::minmax(i, j));
  }
  return pairs;
}

// The distance from the reference, and the projection on it, both relative to its length.
std::array<double, 2> error_and_slope(const std::vector<double>& found,
                                      const std::vector<double>& reference) {
  const double length = linear::dot(reference, reference);
  if (found.size() != reference.size() || length == 0) return {unknown, unknown};
  double squares = 0;
  for (std::size_t i = 0; i < found.size(); ++i) squares += std::pow(found[i] - reference[i], 2);
  return {std::sqrt(squares / length), linear::dot(found, reference) / length};
}

class Fidelity {
 public:
  static constexpr auto name = "fidelity";
  static constexpr auto summary = "How well the release keeps columns, pairs and a target's model";
  static GapTreatment gap_treatment() { return GapTreatment::marked; }
  static bool takes_blocks() { return true; }

  void declare(Parameters& parameters) {
    parameters.add("target", target_, "A column of the data to model; else the source's target");
    parameters.add("paired", paired_, "Each released row was made from the real row in its place");
    parameters.add("listed", listed_, "How many columns, the worst, get a figure of their own");
    parameters.add("max_pairs", max_pairs_, "Of more pairs of columns, take this many at random")
        .at_least(1);
    parameters
        .add("max_rows", max_rows_, "The trees learn from, and are scored on, at most so many")
        .at_least(20);
  }

  void measure(const Cell& cell, Context& context) const {
    if (cell.data.rows() < 2 || cell.release.rows() == 0) throw Skipped("there are too few rows");
    const std::vector<Matched> all = match(cell.data, cell.release);
    if (std::ranges::all_of(all, &Matched::lost)) {
      throw Skipped("the release has none of the data's columns to compare");
    }
    if (target_ && std::ranges::count(all, *target_, &Matched::name) == 0) {
      throw BadInput(fmt::format(R"("target" names "{}", which is no column of the data: {})",
                                 *target_,
                                 quoted_few(columns::without_marks(cell.data).view().names())));
    }
    const bool paired = paired_ && cell.data.rows() == cell.release.rows();
    const Orders orders(cell, paired, context);
    warn_of_columns(all, orders, context);

    std::vector<double> singly;
    std::vector<double> halves;
    for (const Matched& column : all) {
      singly.push_back(one_way(column, orders.all(real), orders.all(released)));
      halves.push_back(one_way(column, orders.first_half(real), orders.second_half()));
    }
    const double mean = tally::mean(singly);
    report("one_way", mean, tally::mean(halves), context);
    const double in_pairs = all.size() > 1 ? report_pairs(all, orders, context) : mean;
    context.metric({"fidelity", 1 - ((mean + in_pairs) / 2)});
    if (paired) report_resemblance(all, context);
    report_model(cell, all, paired, orders, context);

    std::vector<std::size_t> worst = columns::every_place(all.size());
    std::ranges::stable_sort(worst, std::greater{}, [&](std::size_t i) { return singly[i]; });
    worst.resize(all.size() > 1 ? std::min(listed_, all.size()) : 0);
    for (const std::size_t i : worst)
      report("one_way." + all[i].name, singly[i], halves[i], context);
  }

 private:
  double report_pairs(const std::vector<Matched>& all, const Orders& orders,
                      Context& context) const {
    std::vector<double> found;
    std::vector<double> halves;
    for (const auto& [i, j] : pairs_among(all.size(), max_pairs_, context)) {
      context.stop_if_cancelled();
      found.push_back(two_way(all[i], all[j], orders.all(real), orders.all(released)));
      halves.push_back(two_way(all[i], all[j], orders.first_half(real), orders.second_half()));
    }
    report("two_way", tally::mean(found), tally::mean(halves), context);
    return tally::mean(found);
  }

  static void report_resemblance(const std::vector<Matched>& all, const Context& context) {
    std::vector<double> each;
    for (const Matched& column : all) {
      if (const double found = resemblance(column); !std::isnan(found)) each.push_back(found);
    }
    if (!each.empty()) context.metric({"resemblance", tally::mean(each)});
  }

  // A target that is not published is taken as known for the released rows, if they pair up.
  void report_model(const Cell& cell, const std::vector<Matched>& all, bool paired,
                    const Orders& orders, const Context& context) const {
    if (!target_ && cell.target.columns() == 0) return;
    const std::string wanted = target_ ? *target_ : cell.target[0].name();
    std::vector<Matched> outside;
    auto target = std::ranges::find(all, wanted, &Matched::name);
    if (target == all.end()) {
      const bool published = cell.release.find(wanted).has_value();
      outside = match(columns::with_its_mark(cell.target, 0),
                      published || !paired ? cell.release : cell.target);
      target = outside.begin();
    }
    if (target->lost) {
      context.note("no model: the release has no \"" + wanted + "\" to learn");
      return;
    }
    std::vector<const Matched*> inputs;
    for (const Matched& column : all) {
      if (column.name != wanted) inputs.push_back(&column);
    }
    const TargetModel model(std::move(inputs), *target, orders.all(real));
    const Part scored = head(orders.second_half(), max_rows_);
    const Metric found = model.score(head(orders.first_half(released), max_rows_), scored, context);
    if (found.name.empty()) {
      context.note("no model: there are too few rows or columns to learn \"" + wanted + "\" from");
      return;
    }
    report("model_" + found.name, found.value,
           model.score(head(orders.first_half(real), max_rows_), scored, context).value, context);
    const auto [error, slope] = error_and_slope(model.coefficients(orders.all(released)),
                                                model.coefficients(orders.all(real)));
    const auto halves = error_and_slope(model.coefficients(orders.first_half(real)),
                                        model.coefficients(orders.second_half()));
    if (std::isnan(error)) return;
    report("coefficient_error", error, halves[0], context);
    report("coefficient_slope", slope, halves[1], context);
  }

  std::optional<std::string> target_;
  bool paired_ = true;
  std::size_t listed_ = 20;
  std::size_t max_pairs_ = 500;
  std::size_t max_rows_ = 20000;
};

}  // namespace
}  // namespace leaklab::fidelity

LEAKLAB_MEASURE(leaklab::fidelity::Fidelity)
