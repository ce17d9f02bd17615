// The mean log density ratio of a Gaussian law on the values or the ranks, or of a Student copula,
// less the optimism of the fit. It has no ceiling. Where false pairs of rows contradict the model,
// its ratio is used only as the critic of a lower bound.
//
// It reads low on any dependence that is neither monotone nor a shared scale, and is noisy once the
// columns are more than a tenth of the rows.
#include <leaklab/plugin.hpp>

#include "information/copula.hpp"
#include "information/method.hpp"

namespace leaklab::information {
namespace {

class Copula : public Method {
 public:
  static constexpr auto name = "copula";
  static constexpr auto summary = "A Gaussian or Student copula, checked against the rows";

  void declare(Parameters& parameters) { options().declare(parameters); }

 private:
  Finding find(const Problem& problem, Context& /*context*/) const override {
    return copula_finding(problem);
  }
};

}  // namespace
}  // namespace leaklab::information

LEAKLAB_ESTIMATOR(leaklab::information::Copula)
