// The mean log density ratio of a mixture of Gaussian laws, on rows that it was not fitted to, plus
// what the fit is thought to have lost. It has no ceiling. A side of many classes gets a
// component for each (effects.hpp).
//
// It suits clusters, and a dependence that differs between parts of the population. It reads low on
// thin curved shapes, and needs some tens of rows for each column and component.
#include <leaklab/plugin.hpp>

#include <algorithm>

#include "effects.hpp"
#include "information/copula.hpp"
#include "information/method.hpp"
#include "information/mixture.hpp"

namespace leaklab::information {
namespace {

constexpr std::size_t kMostBoth = 32;  // columns, up to which both kinds of mixture are tried

Finding of_clusters(const Problem& problem, Context& context) {
  if (suits_mixture(problem)) return mixture_finding(problem, context);
  Finding one = copula_finding(problem, "mixture");
  one.warnings.emplace_back("too few rows for a mixture of so many columns, so it has one part");
  return one;
}

class MixtureMethod : public Method {
 public:
  static constexpr auto name = "mixture";
  static constexpr auto summary = "A mixture of Gaussian laws: clusters, or many categories";

  void declare(Parameters& parameters) { options().declare(parameters); }

 private:
  Finding find(const Problem& problem, Context& context) const override {
    const std::optional<Problem> sides = with_classes_first(problem);
    if (!sides) return of_clusters(problem, context);
    std::vector<Finding> findings;
    const bool plain = std::ranges::all_of(sides->a, &Variable::categorical) &&
                       std::ranges::none_of(sides->b, &Variable::categorical);
    if (!plain && problem.columns() <= kMostBoth && suits_mixture(problem))
      findings.push_back(mixture_finding(problem, context));
    findings.push_back(effects_finding(joint_levels(sides->a), sides->b, *problem.folds, context));
    return choose(findings, *problem.folds);
  }
};

}  // namespace
}  // namespace leaklab::information

LEAKLAB_ESTIMATOR(leaklab::information::MixtureMethod)
