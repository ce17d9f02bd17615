#include "information/finding.hpp"

#include <algorithm>
#include <numeric>

#include "tally/blocks.hpp"

namespace leaklab::information {
namespace {

Rows scored_rows(const Terms& terms) {
  Rows rows;
  for (std::size_t row = 0; row < terms.size(); ++row) {
    if (!std::isnan(terms[row])) rows.push_back(row);
  }
  return rows;
}

tally::MeanError error_of_terms(const Terms& terms, const Blocks& blocks) {
  const Rows rows = scored_rows(terms);
  return tally::mean_error(at(terms, rows), blocks.of_rows(rows));
}

struct Lead {
  double nats;
  double error;
};

// Compared row by row, which cancels the sampling error that both share.
Lead lead_of(const Finding& one, const Finding& other, const Rows& rows, const Blocks& blocks) {
  Terms differences(rows.size());
  std::ranges::transform(rows, differences.begin(),
                         [&](std::size_t row) { return one.terms[row] - other.terms[row]; });
  return {mean(differences) + one.correction - other.correction - 2 * (one.noise - other.noise),
          tally::mean_error(differences, blocks.of_rows(rows)).error};
}

std::size_t best_on(std::span<const Finding> findings, const Rows& rows, const Blocks& blocks) {
  std::size_t best = 0;
  for (std::size_t i = 1; i < findings.size(); ++i) {
    if (lead_of(findings[i], findings[best], rows, blocks).nats > 0) best = i;
  }
  const double size = std::abs(mean(at(findings[best].terms, rows)));
  for (std::size_t i = 0; i < best; ++i) {
    const Lead lead = lead_of(findings[best], findings[i], rows, blocks);
    // A trifling lead is none, however steady; and noise alone must not keep a method in the race.
    if (lead.nats <= std::clamp(lead.error, 0.001 + 0.003 * size, 0.01 + 0.03 * size)) return i;
  }
  return best;
}

}  // namespace

double Finding::value() const { return mean(at(terms, scored_rows(terms))) + correction; }

void Finding::fill_in() {
  const double usual = value() - correction;
  std::ranges::replace_if(terms, [](double term) { return std::isnan(term); }, usual);
}

void Finding::regain(double lost, const Blocks& blocks) {
  // Learners that are tuned as if rows were independent learn blocks by heart.
  const double most_ratio = blocks.empty() ? 3 : 0.25;
  lost = std::max(lost, 0.0);
  const double held_out = value();
  const double shown = std::max(held_out - 2 * error_of_terms(terms, blocks).error, 0.0);
  const double taken = std::min(lost, std::max(-held_out, 0.0) + most_ratio * shown);
  correction += taken;
  noise = std::hypot(noise, taken / 5);
  shortfall += lost - taken;
  // Each fold helps to fit the others, which doubles the variance of a weak dependence: twice 2 I.
  least_error =
      std::max(least_error, std::sqrt(4 * std::clamp(value(), 0.0, 0.1) / real(terms.size())));
}

void Finding::regain_ratio(double flattered, const Blocks& blocks) {
  const double gap = flattered - value();
  correction += std::min(gap, 0.0);
  regain(gap / 2, blocks);
}

Finding Finding::beyond(const Finding& known) const {
  Finding rest = *this;
  std::ranges::transform(terms, known.terms, rest.terms.begin(), std::minus<>());
  rest.correction -= known.correction;
  rest.least_error = 0;
  // One method errs alike in both; two may each miss a part of what the known columns tell.
  const double unlike = method == known.method ? 0 : 0.03 * known.value();
  rest.noise = std::hypot(noise, known.noise, unlike);
  if (std::isfinite(known.shortfall) && unlike == 0) {
    rest.shortfall = std::max(shortfall - known.shortfall, 0.05 * std::abs(rest.value()));
  }
  rest.drop_if_below(-0.1);
  // All the rest may be a part that the known columns tell unseen.
  if (std::isinf(known.shortfall)) rest.noise = std::max(rest.noise, rest.value() / tally::z95);
  return rest;
}

void Finding::drop_if_below(double least) {
  if (!(value() < least)) return;
  for (double& term : terms) term = std::isnan(term) ? term : 0;
  *this = {.method = method + " that failed", .terms = terms, .noise = 1};
  leave_open("the model does worse on unseen rows than one of no dependence, so it shows nothing");
}

std::optional<Finding> given_identifier(const Columns& given) {
  for (const Variable* column : given) {
    if (!column->categorical || singleton_share(column->levels) < 0.9) continue;
    Finding nothing{.method = "no method", .terms = Terms(column->rows())};
    nothing.leave_open("hardly two rows agree in the given \"" + column->name +
                       "\", so nothing can be estimated");
    return nothing;
  }
  return std::nullopt;
}

void Finding::leave_open(std::string reason) {
  shortfall = HUGE_VAL;
  warnings.push_back(std::move(reason));
}

Finding choose(std::span<const Finding> findings, const Folds& folds) {
  if (findings.size() == 1) return findings.front();
  const double least_noise = null_spread(1, folds.rows());
  const auto is_faint = [&](const Finding& one) {
    return one.value() < 3 * std::max(one.noise, least_noise);
  };
  const bool faint = std::ranges::all_of(findings, is_faint);
  Line evenly;
  for (const Finding& one : findings) evenly.push_back(1 / std::max(one.noise, least_noise));
  const double total = std::accumulate(evenly.begin(), evenly.end(), 0.0);

  Finding chosen{.terms = Terms(folds.rows())};
  Line shares(findings.size());
  for (std::size_t fold = 0; fold < folds.count(); ++fold) {
    const std::size_t best = faint ? 0 : best_on(findings, folds.others(fold), folds.blocks());
    for (std::size_t i = 0; i < findings.size(); ++i) {
      const double weight = faint ? evenly[i] / total : real(i == best);
      for (const std::size_t row : weight > 0 ? folds.held_out(fold) : Rows()) {
        chosen.terms[row] += weight * findings[i].terms[row];
        shares[i] += weight / real(folds.rows());
      }
    }
  }
  const Finding& usual = findings[std::ranges::max_element(shares) - shares.begin()];
  chosen.method = usual.method;
  chosen.warnings = usual.warnings;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const Finding& one = findings[i];
    chosen.correction += shares[i] * one.correction;
    chosen.noise += shares[i] * one.noise;
    chosen.least_error += shares[i] * one.least_error;
    if (&one == &usual || std::isfinite(one.shortfall))
      chosen.shortfall += shares[i] * one.shortfall;
  }
  // Near a tie, a fold's rows favour the finding that the others do not, which reads low.
  if (!faint) chosen.correction += std::max(usual.value() - usual.noise - chosen.value(), 0.0);
  // A method that was passed over as too noisy may still be right.
  for (const Finding& other : findings) {
    chosen.shortfall = std::max(chosen.shortfall, other.value() - other.noise - chosen.value());
  }
  return chosen;
}

bool shows_promise(const Finding& challenger, const Finding& holder) {
  const Lead lead = lead_of(challenger, holder, scored_rows(challenger.terms), {});
  return lead.nats + 2 * (challenger.noise - holder.noise) >
         lead.error / 2 + 0.01 * std::abs(holder.value());
}

Estimate estimate_of(const Finding& finding, const Blocks& blocks, double ceiling, double most) {
  tally::MeanError spread = error_of_terms(finding.terms, blocks);
  spread.error = std::hypot(std::max(spread.error, finding.least_error), finding.noise);
  const double margin = spread.margin();
  const double value = std::min({finding.value(), ceiling, most});
  // The terms of a faint dependence have the variance 2 I, so a low value comes with a low spread.
  // The upper end is then the I from which the value lies 1.96 of its own errors.
  const double reach = tally::z95 / std::sqrt(2 * real(scored_rows(finding.terms).size()));
  const double faint = square(reach + std::sqrt(square(reach) + std::clamp(value, 0.0, 0.05)));
  const double plain = std::max(value + margin, faint);
  // An end that far off would be a guess.
  const bool open = margin + finding.shortfall > std::max(value, 1.0);
  const double high = std::min(
      {open ? HUGE_VAL : plain + finding.shortfall, ceiling + std::min(margin, 1.0), most});
  return {.value = value,
          .low = std::max(value - margin, std::min(value, 0.0)),
          .high = high,
          .interval = Interval::sampling,
          .side = std::isinf(finding.shortfall) ? Side::lower : Side::none,
          .room_for_bias = std::isinf(high) ? high : std::max(high - plain, 0.0)};
}

}  // namespace leaklab::information
