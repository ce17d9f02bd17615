// Tries the methods that suit the data. Each reads low where it does not fit, so the answer is the
// largest value, after each has been marked down for its own noise.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "links.hpp"
#include "methods.hpp"
#include "numerics.hpp"
#include "recasting.hpp"

namespace leaklab::automatic {
namespace {

constexpr std::size_t kLeastNetworkRows = 50;

double merit(const Candidate& candidate) { return candidate.value - 3 * candidate.noise; }

class Ranking {
 public:
  // Tells whether there was a candidate.
  bool add(MaybeCandidate candidate) {
    if (!candidate || !std::isfinite(merit(*candidate))) return false;
    const auto place = std::ranges::find_if(
        candidates_, [&](const Candidate& other) { return merit(other) < merit(*candidate); });
    candidates_.insert(place, std::move(*candidate));
    return true;
  }

  [[nodiscard]] bool empty() const { return candidates_.empty(); }
  [[nodiscard]] double best_value() const { return empty() ? 0 : candidates_.front().value; }
  std::vector<Candidate> take() { return std::move(candidates_); }

 private:
  std::vector<Candidate> candidates_;
};

// Of answers from separate data, or from independent parts of it.
Candidate sum_of(const std::vector<Candidate>& parts) {
  Candidate sum{.lower_bound = true};
  std::set<std::string> methods;
  for (const Candidate& part : parts) {
    sum.value += part.value;
    sum.noise = std::hypot(sum.noise, part.noise);
    sum.shortfall += part.shortfall;
    sum.lower_bound = sum.lower_bound && part.lower_bound;
    sum.warnings.insert(sum.warnings.end(), part.warnings.begin(), part.warnings.end());
    if (methods.insert(part.method).second) {
      sum.method += (methods.size() > 1 ? " and " : "") + part.method;
    }
  }
  sum.standard_error = [parts] {
    double error = 0;
    for (const Candidate& part : parts) error = std::hypot(error, part.standard_error());
    return error;
  };
  return sum;
}

Candidate scaled(Candidate candidate, double factor) {
  candidate.value *= factor;
  candidate.noise *= factor;
  candidate.shortfall *= factor;
  candidate.standard_error = [=, error = candidate.standard_error] { return factor * error(); };
  return candidate;
}

// What may still be done with a problem. Each way of recasting it is taken once on any path.
struct Moves {
  bool divide = true;
  bool unmix = true;
  bool stratify = true;
  bool train = true;
};

class Portfolio {
 public:
  Portfolio(const Problem& whole, Context& context)
      : links_(whole, context.threads()), context_(context) {}

  std::vector<Candidate> solve(const Problem& problem, Moves moves) {
    context_.stop_if_cancelled();
    Ranking ranking;
    const Levels a = joint_levels(problem.a);
    const Levels b = joint_levels(problem.b);
    if (ranking.add(dense_counts(a, b))) return ranking.take();
    if (singleton_share(a) < 0.5 && singleton_share(b) < 0.5) {
      ranking.add(sparse_counts(a, b, context_.random()));
    }
    for (Candidate& model : elliptical_candidates(problem)) ranking.add(std::move(model));
    const bool has_neighbours = add_neighbours(problem, ranking);
    const bool pair = problem.columns() == 2;
    if (pair) add_pair_methods(*problem.a.front(), *problem.b.front(), ranking);
    if (moves.divide && !pair) ranking.add(divided(problem, moves));
    if (moves.unmix) ranking.add(after_unmixing(problem, moves));
    if (moves.stratify && !pair) ranking.add(stratified(problem));
    if (moves.train && !(pair && has_neighbours) && problem.rows() >= kLeastNetworkRows) {
      ranking.add(network_candidate(problem, links_, ranking.best_value(), context_));
    }
    if (ranking.empty()) ranking.add(sparse_counts(a, b, context_.random()));
    return ranking.take();
  }

 private:
  // Few neighbours see fine detail, and many are less noisy.
  bool add_neighbours(const Problem& problem, Ranking& ranking) {
    if (!ranking.add(neighbour_candidate(problem, 3, context_))) return false;
    if (problem.rows() >= 200) ranking.add(neighbour_candidate(problem, 16, context_));
    return true;
  }

  static void add_pair_methods(const Variable& a, const Variable& b, Ranking& ranking) {
    if (MaybeCandidate coarse = dense_counts(coarse_bins(a), coarse_bins(b))) {
      coarse->method = "counts in coarse bins";
      coarse->lower_bound = true;
      ranking.add(std::move(coarse));
    }
    if (a.continuous() && b.continuous() && ranking.best_value() > std::log(real(a.rows())) / 3) {
      ranking.add(curve_candidate(a, b));
      ranking.add(curve_candidate(b, a));
    }
  }

  // The sum over independent groups, or failing that the answer on the few columns that matter.
  MaybeCandidate divided(const Problem& problem, Moves moves) {
    moves.divide = false;
    std::vector<Problem> blocks = links_.blocks();
    if (blocks.size() == 1 && blocks.front().columns() == problem.columns()) {
      blocks.front() = links_.core(problem);
      if (2 * blocks.front().columns() > problem.columns() + 1) return std::nullopt;
    }
    if (blocks.empty()) return std::nullopt;
    std::vector<Candidate> parts;
    std::size_t columns = 0;
    for (const Problem& block : blocks) {
      parts.push_back(solve(block, moves).front());
      columns += block.columns();
    }
    Candidate sum = sum_of(parts);
    if (parts.size() > 1) {
      sum.method += fmt::format(", summed over {} independent groups", parts.size());
    }
    if (columns < problem.columns()) {
      sum.method += fmt::format(", on {} of {} columns", columns, problem.columns());
    }
    return sum;
  }

  MaybeCandidate after_unmixing(const Problem& problem, Moves moves) {
    const std::vector<Variable> a = unmixed(problem.a);
    const std::vector<Variable> b = unmixed(problem.b);
    if (a.empty() && b.empty()) return std::nullopt;
    const Problem view{a.empty() ? problem.a : columns_of(a),
                       b.empty() ? problem.b : columns_of(b)};
    if (copula_information(view) < copula_information(problem)) return std::nullopt;
    moves.unmix = false;
    moves.divide = true;
    Candidate best = Portfolio(view, context_).solve(view, moves).front();
    best.method += ", after unmixing";
    return best;
  }

  // Strata can be many, so they get only the quick methods.
  MaybeCandidate stratified(const Problem& problem) {
    const std::optional<Strata> strata = strata_of(problem);
    if (!strata) return std::nullopt;
    std::vector<Candidate> parts;
    const auto countable = [](const Levels& part) {
      return part.size() > 1 && singleton_share(part) < 0.5;
    };
    if (countable(strata->a_part) && countable(strata->b_part) &&
        !std::ranges::all_of(problem.both(), &Variable::categorical)) {
      const MaybeCandidate dense = dense_counts(strata->a_part, strata->b_part);
      parts.push_back(dense ? *dense
                            : sparse_counts(strata->a_part, strata->b_part, context_.random()));
    }
    const double rows = real(problem.rows());
    double mean = 0;
    double squares = 0;
    for (const OwnedProblem& stratum : strata->large) {
      const Problem view = stratum.view();
      const auto ranked =
          Portfolio(view, context_).solve(view, {.stratify = false, .train = false});
      parts.push_back(scaled(ranked.front(), real(view.rows()) / rows));
      mean += parts.back().value;
      squares += parts.back().value * ranked.front().value;
    }
    if (parts.empty()) return std::nullopt;
    Candidate sum = sum_of(parts);
    sum.method += ", with the rows split by category and tie";
    sum.lower_bound = true;
    // The strata's shares are estimates too.
    parts.push_back(
        {.standard_error = known(std::sqrt(std::max(squares - square(mean), 0.0) / rows))});
    sum.standard_error = sum_of(parts).standard_error;
    return sum;
  }

  Links links_;
  Context& context_;
};

}  // namespace

std::vector<Candidate> ranked_candidates(const Problem& problem, Context& context) {
  return Portfolio(problem, context).solve(problem, {});
}

}  // namespace leaklab::automatic
