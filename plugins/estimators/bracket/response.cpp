// Summation in linear time for randomized response on one column, where the plain sum is quadratic
// in the categories.
//
// Reading all k² densities is not needed to recognise the channel. Under a claim of ε for any two
// rows, p(y|x) ≥ e^-ε p(y|y). If each p(y|y) is 1 / (1 + (k - 1) e^-ε), those least values already
// sum to 1, so each density equals its least value.
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "exact.hpp"
#include "mixture.hpp"
#include "tally/counts.hpp"

namespace leaklab::bracket {
namespace {

struct Response {
  double log_kept;
  double log_changed;  // to one given category
};

std::optional<double> pure_epsilon(const Mechanism& mechanism, Context& context) {
  try {
    const Claim claim = mechanism.claim(context);
    if (claim.delta == 0 && claim.neighbours == Claim::Neighbours::any) return claim.epsilon;
  } catch (const Skipped&) {
    return std::nullopt;
  }
  return std::nullopt;
}

// One row for each category of `order`, as a column like `shape`, if both have the same ones.
std::optional<Frame> each_category(const ColumnView& shape, const ColumnView& order) {
  if (shape.level_count() != order.level_count()) return std::nullopt;
  std::unordered_map<std::string_view, std::size_t> unused;
  for (std::size_t code = 0; code < shape.level_count(); ++code) {
    unused.emplace(shape.raw().levels[code], code);
  }
  Frame rows;
  const auto codes = rows.builder().add_like(shape, order.level_count());
  for (std::size_t row = 0; row < codes.size(); ++row) {
    const auto found = unused.extract(order.raw().levels[row]);
    if (found.empty()) return std::nullopt;
    codes[row] = static_cast<double>(found.mapped());
  }
  return rows;
}

std::optional<Response> recognise(const Mechanism& mechanism, const ColumnView& data,
                                  const ColumnView& released, Context& context) {
  const auto epsilon = pure_epsilon(mechanism, context);
  if (!epsilon) return std::nullopt;
  const auto inputs = each_category(data, data);
  const auto answers = each_category(released, data);
  if (!inputs || !answers) return std::nullopt;
  const std::size_t count = inputs->rows();
  const double kept = -std::log1p(static_cast<double>(count - 1) * std::exp(-*epsilon));
  const Response response{kept, kept - *epsilon};
  const auto all_are = [](std::span<const double> logs, double wanted) {
    return std::ranges::all_of(logs, [&](double log) { return std::abs(log - wanted) < 1e-12; });
  };
  if (!all_are(paired_densities(mechanism, *inputs, *answers, context), kept)) return std::nullopt;
  // The claim is not taken on trust alone: all answers to one input are read too.
  std::vector<double> of_first(count);
  mechanism.log_density(inputs->view().head(1), *answers, of_first, context);
  if (!all_are(std::span(of_first).subspan(1), response.log_changed)) return std::nullopt;
  return response;
}

}  // namespace

std::optional<Listing> list_responses(const FiniteLaw& law, const Mechanism& mechanism,
                                      FrameView released, Context& context) {
  if (law.data.columns() != 1 || released.columns() != 1 || !law.data[0].categorical() ||
      !released[0].categorical()) {
    return std::nullopt;
  }
  const ColumnView data = law.data[0];
  const auto response = recognise(mechanism, data, released[0], context);
  if (!response) return std::nullopt;
  const double changed = std::exp(response->log_changed);
  const double extra = std::exp(response->log_kept) - changed;

  const columns::Groups subjects = tally::distinct_rows(law.subject);
  const columns::Groups pairs = columns::crossed(subjects, tally::distinct_rows(law.data));
  const auto prior = tally::shares(subjects, law.weights);
  const auto joint = tally::shares(pairs, law.weights);
  const auto rows = tally::first_rows(pairs);
  std::vector<double> marginal(data.level_count(), changed);
  for (std::size_t i = 0; i < rows.size(); ++i) marginal[data.code(rows[i])] += extra * joint[i];

  Listing listing;
  const auto add = [&](double share, double density, std::size_t answer) {
    if (share * density > 0) {
      listing.outcomes.push_back({std::log(density / marginal[answer]), share * density});
    }
  };
  // Each subject starts as if it held no category.
  double holding_none = 0;
  for (const double share : marginal) {
    if (share > 0) holding_none -= share * tally::entropy_term(changed / share);
  }
  for (const double share : prior) listing.subjects.push_back({share * holding_none});
  // The subjects who never hold a category all give it as an answer equally often.
  std::vector<double> without(marginal.size(), std::accumulate(prior.begin(), prior.end(), 0.0));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (joint[i] == 0) continue;
    const double share = prior[subjects.of_row[rows[i]]];
    add(share, changed + extra * joint[i] / share, data.code(rows[i]));
    without[data.code(rows[i])] -= share;
    OfSubject& own = listing.subjects[subjects.of_row[rows[i]]];
    const double all = marginal[data.code(rows[i])];
    own.information += share * all * tally::entropy_term(changed / all);
    own.add(listing.outcomes.back());
  }
  for (std::size_t answer = 0; answer < without.size(); ++answer)
    add(without[answer], changed, answer);
  return listing;
}

}  // namespace leaklab::bracket
