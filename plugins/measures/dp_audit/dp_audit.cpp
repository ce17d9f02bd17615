// A lower confidence bound on epsilon, from outputs under two inputs; S says which. Any event E
// gives epsilon >= ln((P(E | one) - delta) / P(E | other)). The event is chosen on some of the
// draws and its probabilities are bounded on the rest, so the search needs no correction (after
// Bichsel and others 2021). It can refute a claim and never prove one: it sees one pair of inputs,
// and no event rarer than about ten in the number of draws. NaN, a missing number, is an outcome.
#include <leaklab/group_privacy.hpp>
#include <leaklab/plugin.hpp>

#include <fmt/format.h>

#include "events.hpp"
#include "exact_loss.hpp"

namespace leaklab::dp_audit {
namespace {

Sides sides_of(FrameView secret) {
  constexpr auto need = "dp_audit needs a secret with two values, as the source \"neighbours\" has";
  if (secret.columns() != 1 || secret.rows() == 0) throw Skipped(need);
  const ColumnView which = secret[0];
  const auto [least, most] = std::minmax_element(which.values().begin(), which.values().end());
  Sides sides;
  for (std::size_t row = 0; row < secret.rows(); ++row) {
    if (which[row] != *least && which[row] != *most) throw Skipped(need);
    sides[which[row] == *least ? 0 : 1].push_back(row);
  }
  if (sides[1].empty()) throw Skipped(need);
  if (std::min(sides[0].size(), sides[1].size()) < 20) {
    throw Skipped("dp_audit needs at least 20 draws under each input");
  }
  return sides;
}

struct Parts {
  Sides training;
  Sides selection;
  Sides proof;
};

// At random, since a file of samples may be sorted.
Parts split(const Sides& sides, Random& random) {
  Parts parts;
  for (const std::size_t side : {0, 1}) {
    const std::size_t count = sides[side].size();
    std::size_t to_train = count / 10;
    std::size_t to_select = count / 5;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t lot = random.below(count - i);
      Sides* part = &parts.proof;
      if (lot < to_train) {
        part = &parts.training;
        --to_train;
      } else if (lot < to_train + to_select) {
        part = &parts.selection;
        --to_select;
      }
      (*part)[side].push_back(sides[side][i]);
    }
  }
  return parts;
}

// The two rows of X, if S determines X.
std::optional<Frame> fixed_inputs(FrameView data, const Sides& sides) {
  if (data.columns() == 0) return std::nullopt;
  for (const ColumnView column : data) {
    for (const auto& rows : sides) {
      const auto differs = [&](std::size_t row) { return column[row] != column[rows.front()]; };
      if (std::ranges::any_of(rows, differs)) return std::nullopt;
    }
  }
  return take_rows(data, std::array{sides[0].front(), sides[1].front()});
}

// A mechanism's own claim is about neighbours, which the two inputs need not be.
Claim claim_between(FrameView inputs, Claim claim, const Context& context) {
  const double steps = steps_within(inputs, claim);
  if (steps == 1 || std::isnan(claim.epsilon)) return claim;
  const std::string apart = fmt::format(
      "the two answers are {:.8g} apart, but the mechanism's sensitivity is {:.8g}: over those "
      "{:.8g} steps",
      distance_within(inputs, claim.neighbours), claim.sensitivity, steps);
  const Claim whole = over_steps(claim, steps);
  if (promises_nothing(whole)) {
    context.warn(apart + " its claim promises nothing, and is not tested");
    claim.epsilon = unknown;
    return claim;
  }
  context.warn(
      fmt::format("{} it claims an epsilon of {:.8g}, not {:.8g}, and is judged against that",
                  apart, whole.epsilon, claim.epsilon));
  return whole;
}

// Histograms of a one-column output under each input, on the same bins, for plots.
std::array<Curve, 2> output_laws(const ColumnView& output, const Sides& rows) {
  constexpr double most_bins = 200;
  std::vector<double> values;
  std::ranges::copy_if(output.values(), std::back_inserter(values),
                       [](double value) { return std::isfinite(value); });
  if (values.empty()) values.push_back(0);
  const auto ranked = [&](std::size_t rank) {
    const auto place = values.begin() + static_cast<std::ptrdiff_t>(rank);
    std::nth_element(values.begin(), place, values.end());
    return *place;
  };
  const std::size_t trimmed = values.size() / 2000;
  const double low = ranked(trimmed);
  const double span = std::min(ranked(values.size() - 1 - trimmed) - low, 1e300);
  const bool whole = output.type() != ColumnType::continuous || span < 1e-300;
  const double width = whole ? std::floor(span / most_bins) + 1 : span / most_bins;
  const auto bins = static_cast<std::size_t>(std::round(span / width)) + 1;

  std::array<Curve, 2> curves;
  for (const std::size_t side : {0, 1}) {
    Curve& curve = curves[side];
    curve = {"output_law_" + std::to_string(side), "output", "probability", {}, {}};
    curve.y.resize(bins);
    for (std::size_t bin = 0; bin < bins; ++bin) {
      curve.x.push_back(low + (static_cast<double>(bin) * width));
    }
    for (const std::size_t row : rows[side]) {
      const double bin = std::floor(((output[row] - low) / width) + 0.5);
      if (std::isnan(bin) || bin < 0 || bin >= static_cast<double>(bins)) continue;
      curve.y[static_cast<std::size_t>(bin)] += 1 / static_cast<double>(rows[side].size());
    }
  }
  return curves;
}

class DpAudit {
 public:
  static constexpr auto name = "dp_audit";
  static constexpr auto summary = "A lower confidence bound on epsilon, held against the claim";

  void declare(Parameters& parameters) {
    parameters.add("claim", claimed_, "The epsilon to test; the mechanism's own unless set")
        .at_least(0);
    parameters.add("delta", delta_, "The delta to allow; the mechanism's own, or 0, unless set")
        .at_least(0)
        .below(1);
    parameters.add("confidence", confidence_, "Of the bound").at_least(0.5).below(1);
    parameters.add("bits", bits_, "Also look at the low bits of floating-point outputs");
  }

  void measure(const Cell& cell, Context& context) const {
    const Sides sides = sides_of(cell.secret);
    const std::optional<Frame> inputs = fixed_inputs(cell.data, sides);
    const Claim claim = claim_of(cell, inputs, context);
    const double lower = bound(cell.release, sides, claim.delta, context);
    double exact = unknown;
    if (inputs && cell.mechanism.has(LEAKLAB_ABILITY_DENSITY) &&
        !cell.mechanism.has(LEAKLAB_ABILITY_DECODE)) {
      exact =
          exact_epsilon(cell.mechanism, *inputs, cell.release, claim.delta, claim.grid, context);
    }
    context.metric({.name = "epsilon_lower",
                    .value = lower,
                    .evidence = {Evidence::Kind::lower_bound, confidence_,
                                 Evidence::Basis::finite_sample, Evidence::Law::population}});
    if (!std::isnan(exact)) {
      // It is found on draws or on a mesh, which may miss where the loss is largest.
      context.metric(
          {.name = "epsilon_exact", .value = exact, .evidence = {Evidence::Kind::estimate}});
    }
    if (!std::isnan(claim.epsilon)) {
      context.metric({.name = "epsilon_claimed", .value = claim.epsilon});
      context.metric({.name = "violated", .value = lower > claim.epsilon ? 1.0 : 0.0});
    }
    if (cell.release.columns() != 1) return;
    for (const Curve& law : output_laws(cell.release[0], sides)) context.curve(law);
  }

 private:
  Claim claim_of(const Cell& cell, const std::optional<Frame>& inputs, Context& context) const {
    Claim claim;
    try {
      if (cell.mechanism.has(LEAKLAB_ABILITY_PRIVACY)) claim = cell.mechanism.claim(context);
    } catch (const Skipped& reason) {
      if (!claimed_) context.note(std::string("no claim: ") + reason.what());
    }
    claim.epsilon = claimed_.value_or(claim.epsilon);
    claim.delta = delta_.value_or(claim.delta);
    if (claimed_ || claim.neighbours == Claim::Neighbours::any) return claim;
    if (inputs) return claim_between(*inputs, claim, context);
    context.note("X varies under each secret, so the claim on neighbouring rows is not tested");
    claim.epsilon = unknown;
    return claim;
  }

  double bound(FrameView outputs, const Sides& sides, double delta, Context& context) const {
    const Parts parts = split(sides, context.random());
    const std::vector<Statistic> statistics = statistics_of(outputs, parts.training, bits_);
    std::vector<Event> events(statistics.size());
    parallel_for(statistics.size(), context.threads(), [&](std::size_t i) {
      context.stop_if_cancelled();
      events[i] = best_event(statistics[i], parts.selection, delta);
    });
    const auto best = std::ranges::max_element(events, {}, &Event::promise);
    if (best == events.end() || best->is_certain()) {
      context.note("event: none tells the inputs apart");
      return 0;
    }
    return prove(statistics[best - events.begin()], *best, parts.proof, delta, context);
  }

  double prove(const Statistic& statistic, const Event& event, const Sides& rows, double delta,
               const Context& context) const {
    std::array<double, 2> hits{};
    std::array<double, 2> trials{};
    for (const std::size_t side : {0, 1}) {
      trials[side] = static_cast<double>(rows[side].size());
      for (const std::size_t row : rows[side]) hits[side] += event.holds(statistic.of(row)) ? 1 : 0;
    }
    const std::string words = statistic.describe(event.low, event.high);
    context.note(fmt::format("event: {}; seen in {:.0f} of {} draws against {:.0f} of {}",
                             event.outside ? "not (" + words + ")" : words, hits[0], rows[0].size(),
                             hits[1], rows[1].size()));
    const double risk = (1 - confidence_) / 2;
    const std::size_t other = 1 - event.likelier;
    const double likely = lower_limit(hits[event.likelier], trials[event.likelier], risk);
    const double unlikely = upper_limit(hits[other], trials[other], risk);
    return std::log(std::max(1.0, (likely - delta) / unlikely));
  }

  std::optional<double> claimed_;
  std::optional<double> delta_;
  double confidence_ = 0.95;
  bool bits_ = false;
};

}  // namespace
}  // namespace leaklab::dp_audit

LEAKLAB_MEASURE(leaklab::dp_audit::DpAudit)
