#include "portfolio.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "counts.hpp"
#include "curve.hpp"
#include "elliptical.hpp"
#include "links.hpp"
#include "neighbours.hpp"
#include "network.hpp"
#include "numerics.hpp"
#include "unmixing.hpp"

namespace leaklab::automatic {
namespace {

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

// Information adds over groups of columns that are independent of each other.
Candidate sum_of(const std::vector<Candidate>& parts, std::size_t columns_used,
                 std::size_t columns) {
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
  if (parts.size() > 1) {
    sum.method += ", summed over " + std::to_string(parts.size()) + " independent groups";
  }
  if (columns_used < columns) {
    sum.method +=
        ", on " + std::to_string(columns_used) + " of " + std::to_string(columns) + " columns";
  }
  sum.standard_error = [parts] {
    double error = 0;
    for (const Candidate& part : parts) error = std::hypot(error, part.standard_error());
    return error;
  };
  return sum;
}

Columns columns_of(const std::vector<Variable>& variables, const Columns& otherwise) {
  Columns columns;
  for (const Variable& variable : variables) columns.push_back(&variable);
  return columns.empty() ? otherwise : columns;
}

// The ways of recasting a problem that are still open. Each is taken once on any path.
struct Recasts {
  bool divide = true;
  bool unmix = true;
};

class Portfolio {
 public:
  Portfolio(const Problem& whole, Context& context)
      : links_(whole, context.threads()), context_(context) {}

  std::vector<Candidate> solve(const Problem& problem, Recasts recasts) {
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
    if (recasts.divide && !pair) ranking.add(divided(problem, recasts.unmix));
    if (recasts.unmix) ranking.add(after_unmixing(problem));
    if (!(pair && has_neighbours) && problem.rows() >= kLeastNetworkRows) {
      ranking.add(network_candidate(problem, links_, ranking.best_value(), context_));
    }
    if (ranking.empty()) ranking.add(sparse_counts(a, b, context_.random()));
    return ranking.take();
  }

 private:
  // Few neighbours see fine detail, and many are less noisy.
  bool add_neighbours(const Problem& problem, Ranking& ranking) {
    if (!suits_neighbours(problem) || problem.rows() < 12) return false;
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
  MaybeCandidate divided(const Problem& problem, bool unmix) {
    std::vector<Problem> blocks = links_.blocks();
    if (blocks.size() == 1 && blocks.front().columns() == problem.columns()) {
      blocks.front() = links_.core(problem);
      if (2 * blocks.front().columns() > problem.columns() + 1) return std::nullopt;
    }
    if (blocks.empty()) return std::nullopt;
    std::vector<Candidate> parts;
    std::size_t columns = 0;
    for (const Problem& block : blocks) {
      parts.push_back(solve(block, {.divide = false, .unmix = unmix}).front());
      columns += block.columns();
    }
    return sum_of(parts, columns, problem.columns());
  }

  MaybeCandidate after_unmixing(const Problem& problem) {
    const std::vector<Variable> a = unmixed(problem.a);
    const std::vector<Variable> b = unmixed(problem.b);
    if (a.empty() && b.empty()) return std::nullopt;
    const Problem view{columns_of(a, problem.a), columns_of(b, problem.b)};
    if (copula_information(view) < copula_information(problem)) return std::nullopt;
    Candidate best = Portfolio(view, context_).solve(view, {.unmix = false}).front();
    best.method += ", after unmixing";
    return best;
  }

  Links links_;
  Context& context_;
};

}  // namespace

std::vector<Candidate> ranked_candidates(const Problem& problem, Context& context) {
  return Portfolio(problem, context).solve(problem, {});
}

}  // namespace leaklab::automatic
