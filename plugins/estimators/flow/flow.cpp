// Each side is normalised by an invertible map, which keeps the information, and the copula of the
// two is then modelled (as in Chen, Ou, Weller and Gutmann 2025). So it has no ceiling at ln(rows).
//
// The map is a linear unmixing where that helps, then normal scores, then a neural flow where that
// helps. The copula is Gaussian, Student's or a mixture. Each step is chosen by likelihood.
//
// It needs some tens of rows for each column, and reads low on categories. Beyond about 13 nats the
// rows can check only a weakened copy of the model, so an error in the margins may go either way.
#include <fmt/format.h>

#include <leaklab/plugin.hpp>

#include <algorithm>

#include "information/copula.hpp"
#include "information/ellipse.hpp"
#include "information/lines.hpp"
#include "information/method.hpp"
#include "information/mixture.hpp"
#include "joint_fit.hpp"
#include "neural/device.hpp"
#include "unmixing.hpp"

namespace leaklab::information {
namespace {

struct Scored {
  Checked check;
  double flattered = 0;
};

Scored scored(const Matrix& mapped, std::size_t a_size, const Rows& training) {
  Line weights(mapped.columns());
  for (const std::size_t row : training) weights[row] = 1;
  Scored result{checked(Ellipse(mapped, a_size, second_moments(mapped, weights)))};
  result.flattered = mean(at(result.check.terms, training));
  return result;
}

// An invertible map needs a density, so categories and heavy ties are spread out at random.
std::vector<Variable> continuous(const Columns& side, Random& random) {
  std::vector<Variable> variables;
  for (const Variable* column : side) {
    variables.push_back(column->continuous()
                            ? *column
                            : Variable(column->name, dithered_scores(*column, random), false));
  }
  return variables;
}

class Flow : public Method {
 public:
  static constexpr auto name = "flow";
  static constexpr auto summary = "Learned invertible maps, then a copula; for strong dependence";

  void declare(Parameters& parameters) {
    options().declare(parameters);
    parameters.add("layers", shape_.layers, "Of each side's neural flow; 0 leaves it out")
        .at_most(16);
    parameters.add("width", shape_.width, "Units in each of a layer's two hidden layers")
        .at_least(1)
        .at_most(1024);
    parameters.add("steps", steps_, "The most steps of training, for each fifth of the rows")
        .at_least(1);
    parameters.add("mixture", mixture_, "Also try a mixture of Gaussian laws as the copula");
    device_.declare(parameters);
  }

  void start(Context& /*context*/) { shape_.engine = device_.engine(); }

 private:
  Finding find(const Problem& problem, Context& context) const override {
    constexpr std::size_t kMostColumns = 512;
    if (problem.columns() > kMostColumns) {
      throw Skipped(fmt::format("flow takes at most {} columns; latent takes more", kMostColumns));
    }
    const std::vector<Variable> a = continuous(problem.a, context.random());
    const std::vector<Variable> b = continuous(problem.b, context.random());
    const Problem smooth{columns_of(a), columns_of(b), problem.folds};
    if (suits_mixture(smooth)) return mapped_finding(smooth, context);
    Finding found = copula_finding(smooth, name);
    found.warnings.emplace_back(
        "too few rows to learn a map of so many columns, so only ranks were used");
    return found;
  }

  Finding mapped_finding(const Problem& given, Context& context) const {
    const std::vector<Variable> a = unmixed(given.a);
    const std::vector<Variable> b = unmixed(given.b);
    const Problem problem{a.empty() ? given.a : columns_of(a), b.empty() ? given.b : columns_of(b),
                          given.folds};
    std::vector<Finding> findings{copula_finding(problem)};
    if (mixture_) findings.push_back(mixture_finding(problem, context));
    for (Finding& found : findings)
      found.method += a.empty() && b.empty() ? "" : ", after unmixing";
    // A network can do its own mixing, and bends are simplest in the columns as they came.
    const bool tame = std::ranges::all_of(given.both(), &Variable::tame);
    if (std::optional<Finding> learnt = neural_finding(tame ? given : problem, context))
      findings.push_back(*learnt);
    return choose(findings, *problem.folds);
  }

  // None if the first fold's flows are no better than the identity.
  std::optional<Finding> neural_finding(const Problem& problem, Context& context) const {
    if (shape_.layers == 0 || problem.columns() == 2) return std::nullopt;
    const Folds& folds = *problem.folds;
    // Columns are bent together in their own units.
    const Matrix lines = lines_of(problem.both(), Form::values);
    const std::uint64_t seed = context.random().bits();
    std::vector<Scored> scores(folds.count());
    const auto fit_fold = [&](std::size_t fold) {
      const Folds::Parts parts = folds.parts(fold, 8);
      JointFit fit(lines, problem.a.size(), shape_, Random(seed + fold));
      const bool helps = fit.train(parts, steps_, context);
      scores[fold] = scored(fit.mapped(), problem.a.size(), parts.training);
      return helps;
    };
    if (!fit_fold(0)) return std::nullopt;
    parallel_for(folds.count() - 1, context.threads(), [&](std::size_t i) { fit_fold(i + 1); });

    Finding found{.method = "neural flows and a Gaussian copula", .terms = Terms(problem.rows())};
    double flattered = 0;
    for (std::size_t fold = 0; fold < folds.count(); ++fold) {
      for (const std::size_t row : folds.held_out(fold)) {
        found.terms[row] = scores[fold].check.terms[row];
      }
      flattered += scores[fold].flattered / real(folds.count());
    }
    found.shortfall = 0.06 * std::max(found.value(), 0.0);
    found.regain_ratio(flattered, folds.blocks());
    std::ranges::min(scores, {}, &Scored::flattered).check.qualify(found);
    return found;
  }

  FlowShape shape_;
  std::size_t steps_ = 4000;
  bool mixture_ = true;
  neural::DeviceChoice device_;
};

}  // namespace
}  // namespace leaklab::information

LEAKLAB_ESTIMATOR(leaklab::information::Flow)
