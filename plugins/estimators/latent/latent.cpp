// Both sides are reduced to the few coordinates that carry the dependence, whose information `auto`
// then estimates; the idea is that of Gowri, Lun, Klein and Yin (2024). There are two reductions:
//
// - canonical pairs, fitted without the rows that they are taken on. What that loses is known from
//   the theory of random matrices, and is added back;
// - each side's own factors and its linked columns, for a dependence that no correlation shows.
//
// It reads low if the shared coordinates are neither large within a side nor linear in its columns.
#include <fmt/format.h>

#include <leaklab/plugin.hpp>

#include <algorithm>

#include "columns/gaps.hpp"
#include "harmonics.hpp"
#include "information/factors.hpp"
#include "information/lines.hpp"
#include "information/method.hpp"
#include "view.hpp"

namespace leaklab::information {
namespace {

constexpr std::size_t kMostNarrow = 24;
constexpr std::size_t kUnreduced = 8;

Line logs_of(Line values) {
  for (double& value : values) value = std::log(value);
  return standardised(values);
}

// Whether long rows on one side are long on the other, and not through `used` of the lines alone.
bool share_a_scale(const Basis& a, const Basis& b, std::size_t used) {
  return std::min(a.rank, b.rank) >= 4 * used &&
         linear::dot(logs_of(a.radii), logs_of(b.radii)) > 0.4 * real(a.radii.size());
}

// Few coordinates get every method. Many are no reduction to speak of, and would take long.
std::vector<std::string> candidates_for(std::size_t coordinates, const Problem& problem) {
  if (coordinates > 2 * kMostNarrow + 8 ||
      2 * coordinates > std::max(problem.columns(), 2 * kUnreduced)) {
    return {"copula"};
  }
  return narrow_candidates();
}

// Whether the radii explain much of the length of the rows of `lines`.
bool grow_with(const Matrix& lines, const Line& radii) {
  const Line lengths = squared_lengths(lines);
  Line logs(radii.size());
  Line relative(radii.size());
  for (std::size_t row = 0; row < radii.size(); ++row) {
    logs[row] = std::log(lengths[row] + 1e-12) / 2;
    relative[row] = logs[row] - std::log(radii[row]);
  }
  return tally::variance(relative) < 0.9 * tally::variance(logs);
}

// The lines over the radii, and then those: one-to-one, and the two parts are nearly independent.
Matrix with_scale(Matrix lines, const Line& radii) {
  for (std::size_t k = 0; k < lines.rows(); ++k) {
    std::ranges::transform(lines[k], radii, lines[k].begin(), std::divides<>());
  }
  lines.append(logs_of(radii));
  return lines;
}

// Pairs on unseen rows, with what is known of each.
struct Pairs {
  Matrix a;
  Matrix b;
  Line fadings{};  // its correlation there, over the true one
  Line shown{};    // its information there, by the Gaussian formula
  Line lost{};

  [[nodiscard]] Pairs at(const Rows& places) const {
    using information::at;
    return {a.rows_at(places), b.rows_at(places), at(fadings, places), at(shown, places),
            at(lost, places)};
  }
};

// Those of `fresh`, which come from `of_a` and `of_b`, that show on unseen rows.
Pairs canonical_pairs(const View& view, const Matrix& of_a, const Matrix& of_b,
                      const NewPairs& fresh, const Folds& folds) {
  // Also on ranks, since a row that lies far from those of the fit can get a wild coordinate.
  const auto squared = [&](std::span<const double> left, std::span<const double> right) {
    const double plain = linear::dot(standardised(left), standardised(right)) / real(folds.rows());
    return std::min(square(std::max(plain, rank_correlation(left, right))), 1 - 1e-12);
  };
  Pairs pairs;
  for (std::size_t i = 0; i < fresh.places.size(); ++i) {
    if (agreement(fresh.a[i], fresh.b[i], folds.blocks()) < 2.5) continue;
    pairs.a.append(fresh.a[i]);
    pairs.b.append(fresh.b[i]);
    const std::size_t place = fresh.places[i];
    const double seen = squared(of_a[place], of_b[place]);
    const double truth = view.square_of(place);
    pairs.fadings.push_back(std::sqrt(std::min(seen / std::max(truth, 1e-12), 1.0)));
    pairs.shown.push_back(pair_information(squared(fresh.a[i], fresh.b[i])));
    pairs.lost.push_back(square(std::min(fresh.novelty[i], 1.0)) *
                         (pair_information(truth) - pair_information(seen)));
  }
  return pairs;
}

// The pairs without their harmonics. Clusters look curved too, and then the pairs are best left as
// they are, so that is a second reading.
std::vector<Pairs> readings_of(const View& view, const Folds& folds, const Context& context) {
  const auto [of_a, of_b] = view.held_out(folds, context);
  NewPairs fresh = without_harmonics(of_a, of_b);
  const Pairs stripped = canonical_pairs(view, of_a, of_b, fresh, folds);
  if (!view.curved()) return {stripped};
  std::vector<Pairs> readings{stripped.at(adding_pairs(stripped.a, stripped.b))};
  if (fresh.all_new(view.pairs()) && readings[0].shown.size() == stripped.shown.size())
    return readings;
  // Clusters give a pair for each but one, and few of them are polynomials of the others.
  const std::size_t count = view.pairs();
  if (count > kMostNarrow || 2 * fresh.places.size() < count) return readings;
  fresh = {{}, {}, columns::every_place(count), Line(count, 1.0)};
  for (const std::size_t k : fresh.places) {
    fresh.a.append(standardised(of_a[k]));
    fresh.b.append(standardised(of_b[k]));
  }
  readings.push_back(canonical_pairs(view, of_a, of_b, fresh, folds));
  return readings;
}

// With as much noise again as the fit has added.
Matrix faded(Matrix lines, const Line& fadings, Random& random) {
  for (std::size_t k = 0; k < fadings.size(); ++k) {
    const double noise = std::sqrt(1 - fadings[k]);
    for (double& value : lines[k]) value = std::sqrt(fadings[k]) * value + noise * random.normal();
  }
  return lines;
}

std::optional<Finding> canonical_finding(const Pairs& pairs, const View& view, const Basis& a,
                                         const Basis& b, const Problem& problem, Context& context) {
  const Blocks& blocks = problem.blocks();
  const std::size_t count = pairs.fadings.size();
  if (count == 0) return std::nullopt;
  const bool scaled = share_a_scale(a, b, count) && grow_with(pairs.a, a.radii);
  // The pairs are unmixed and apart already.
  std::vector<std::string> candidates = candidates_for(2 * count, problem);
  std::erase_if(candidates,
                [](const std::string& name) { return name == "flow" || name == "parts"; });
  const auto finding_of = [&](const Matrix& left, const Matrix& right) {
    return consult_auto(candidates, frame_of(scaled ? with_scale(left, a.radii) : left),
                        frame_of(scaled ? with_scale(right, b.radii) : right), blocks, context);
  };
  std::optional<Finding> found = finding_of(pairs.a, pairs.b);
  if (!found) return found;
  found->method += fmt::format(", on {} canonical pair{}", count, count > 1 ? "s" : "");
  const double kept = std::clamp(found->value() / (mean(pairs.shown) * real(count)), 0.0, 1.0);
  const double most_lost = mean(pairs.lost) * real(count);
  double lost = kept * most_lost;
  // Where the Gaussian formula overstates, as for clusters, it overstates the loss too. That is
  // then measured, by losing as much again (Cook and Stefanski 1994).
  if (kept < 0.85 && lost > 0.02 * found->value()) {
    const Matrix left = faded(pairs.a, pairs.fadings, context.random());
    const std::optional<Finding> worse =
        finding_of(left, faded(pairs.b, pairs.fadings, context.random()));
    if (worse) lost = std::min(found->value() - worse->value(), most_lost);
  }
  const double noise = std::hypot(found->noise, view.noise() * kept);
  found->regain(lost, blocks);
  found->correction += kept * view.diffuse();
  // Only for Gaussian pairs is the loss known.
  found->noise =
      view.curved() || kept < 0.85 ? std::hypot(found->noise, 0.03 * found->value()) : noise;
  return found;
}

Frame own_coordinates(const Columns& side, const Basis& basis) {
  if (side.size() <= kUnreduced) return frame_of(side);
  const std::size_t count = basis.leading > 0 ? basis.factors : kUnreduced;
  Frame frame = frame_of(basis.lines.block(0, 0, std::min({count, kMostNarrow, basis.lines.rows()}),
                                           basis.lines.columns()));
  frame.builder().copy(frame_of(basis.linked));
  return frame;
}

std::optional<Finding> factor_finding(const Problem& problem, const Basis& a, const Basis& b,
                                      Context& context) {
  Frame first = own_coordinates(problem.a, a);
  Frame second = own_coordinates(problem.b, b);
  if (share_a_scale(a, b, std::max(a.linked.size(), b.linked.size()) + 2)) {
    first.add("radius", a.radii);
    second.add("radius", b.radii);
  }
  const std::vector<std::string> candidates =
      candidates_for(first.columns() + second.columns(), problem);
  std::optional<Finding> found = consult_auto(candidates, first, second, problem.blocks(), context);
  if (found) {
    found->method +=
        fmt::format(", on {} and {} factors and columns", first.columns(), second.columns());
  }
  return found;
}

// Of a label against a wide side: a mixture on that side's factors, which finds classes that come
// in several styles. The canonical pairs would only repeat `classifier`.
std::optional<Finding> styles_finding(Problem problem, Context& context) {
  if (problem.a.size() < problem.b.size()) std::swap(problem.a, problem.b);
  if (problem.a.size() < kUnreduced || !is_label(joint_levels(problem.b), problem.blocks()))
    return {};
  const Matrix scores =
      factors_of(straightest_lines(problem.a, context.random()), context.random()).scores;
  if (scores.rows() == 0) return std::nullopt;
  const std::size_t count = std::min(scores.rows(), kMostNarrow);
  std::optional<Finding> found =
      consult_auto({"mixture"}, frame_of(scores.block(0, 0, count, problem.rows())),
                   frame_of(problem.b), problem.blocks(), context);
  if (!found) return found;
  found->method += fmt::format(", on {} factors", count);
  found->shortfall += 0.05 * std::max(found->value(), 0.0) +
                      2 * null_spread(real(problem.a.size()), problem.rows());
  return found;
}

class Latent : public Method {
 public:
  static constexpr auto name = "latent";
  static constexpr auto summary = "Wide sides, such as embeddings, reduced to what they share";

  void declare(Parameters& parameters) {
    options().declare(parameters);
    parameters.add("styles", styles_,
                   "Against a label, only fit a mixture to the other side's factors");
  }

 private:
  Finding find(const Problem& problem, Context& context) const override {
    need_rows(name, problem.rows(), 40);
    if (styles_) {
      if (std::optional<Finding> found = styles_finding(problem, context)) return *found;
      throw Skipped("styles needs a label against a wide side that has common factors");
    }
    const Folds& folds = *problem.folds;
    const auto [a, b] = bases_of(problem, context);
    const View view = View::best(a, b, folds, context);
    std::vector<Finding> findings;
    const auto add = [&](std::optional<Finding> found) {
      if (found) findings.push_back(std::move(*found));
    };
    if (view.pairs() > 0) {
      for (const Pairs& pairs : readings_of(view, folds, context)) {
        add(canonical_finding(pairs, view, a, b, problem, context));
      }
    }
    if (findings.empty() && view.diffuse() > 0) {
      findings.push_back({.method = "many weak correlations",
                          .terms = Terms(problem.rows()),
                          .correction = view.diffuse(),
                          .noise = view.noise()});
    }
    add(factor_finding(problem, a, b, context));
    if (findings.empty()) throw Skipped("latent needs auto and its candidates to be installed");
    Finding found = choose(findings, folds);
    // Weak correlations, spread over all the columns, could hide this much.
    found.shortfall += 2 * null_spread(real(a.rank * b.rank), problem.rows()) +
                       0.03 * std::max(found.value(), 0.0);
    return found;
  }

  bool styles_ = false;
};

}  // namespace
}  // namespace leaklab::information

LEAKLAB_ESTIMATOR(leaklab::information::Latent)
