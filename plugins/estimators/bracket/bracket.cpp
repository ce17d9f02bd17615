// Bounds leakage, E[ln p(y|s) - ln p(y)], and utility, E[ln p(y|x) - ln p(y)], from both sides.
//
// The mechanism gives p(y|x); p(y) and p(y|s) are averages of it over rows. The log of an average
// that includes the row which made y errs high, and one that leaves it out errs low (Poole, Ozair,
// van den Oord, Alemi and Tucker 2019). Opposite pairings give the two ends, to which the Monte
// Carlo error is added. That is a finite-sample bound for a table with few different rows, and
// otherwise asymptotic (margins.hpp).
// The bracket widens once I(X;Y) nears the log of the number of rows. details.hpp has the
// certificate for a table's population, and who is exposed.
#include <leaklab/plugin.hpp>

#include "certificate/certificate.hpp"
#include "certificate/known.hpp"
#include "columns/gaps.hpp"
#include "details.hpp"
#include "ends.hpp"

namespace leaklab::bracket {
namespace {

// A subsample, or the half that a fit did not see, has a law of its own.
void note_of_part(const Cell& cell, Context& context) {
  const std::size_t all = cell.source.population(context);
  if (cell.data.rows() >= all) return;
  context.note("the bracket holds for the law of these " + std::to_string(cell.data.rows()) +
               " rows, of the table's " + std::to_string(all));
}

// `secret.COLUMN`, and that column's classes. Many columns share the effort of two.
void report_each_secret(const Problem& problem, Context& context) {
  constexpr std::size_t most_secrets = 32;
  const std::size_t count = columns::without_marks(problem.cell.secret).columns();
  if (count > most_secrets) return context.note("the secrets are too many to bound one by one");
  for (std::size_t i = 0; i < count; ++i) {
    const Frame column = columns::with_its_mark(problem.cell.secret, i);
    Cell cell = problem.cell;
    cell.secret = column;
    const Problem own{cell, true, problem.confidence,
                      problem.effort * 2 / static_cast<double>(count)};
    Recorder ignored;
    Context quiet = context.part(ignored, context.random().fork(), context.threads());
    const auto listing = listed(own, Quantity::leakage, quiet);
    const Estimate found = bracket_of(own, listing, Quantity::leakage, quiet);
    context.metric({"secret." + column[0].name(), found.value, "nats", found.low, found.high,
                    found.interval, unknown, found.evidence});
    if (const auto classes = secret_classes(column); classes && classes->count > 1) {
      ByClass(own, *classes, listing, found.high, quiet).report_classes(context);
    }
  }
}

class Bracket {
 public:
  static constexpr auto name = "bracket";
  static constexpr auto summary = "Lower and upper bounds, from the mechanism's own density";
  static GapTreatment gap_treatment() { return GapTreatment::marked; }
  // A table's rows are the law itself, however they depend on each other.
  static bool takes_blocks() { return true; }

  void declare(Parameters& parameters) {
    parameters.add("confidence", confidence_, "How often the bracket should hold the truth")
        .at_least(0.5)
        .below(1);
    parameters.add("effort", effort_, "Scales the densities computed; more narrows the bracket")
        .at_least(0.01)
        .at_most(100);
    parameters.add("certificate", certificate_,
                   "Bound the leakage in the rows' population too; by default, on a table");
    parameters
        .add("budget", budget_,
             "The leakage near which the certificate is tightest; 0.02 nats unless set")
        .positive()
        .information();
    parameters
        .add("classes", classes_,
             "How many the population's secret has; by default, its categories")
        .at_least(2);
    parameters.add("exposure", exposure_, "On a table, give the leakage of each secret and class");
    parameters.add("side_knowledge", side_knowledge_,
                   "Give what the release adds to the source's `known` columns");
    parameters.add("whole_units", whole_units_,
                   "Judge the source's `window` or `group` as one release, and not each row");
  }

  Estimate estimate(const Cell& cell, Quantity quantity, Context& context) const {
    if (!cell.mechanism.has(LEAKLAB_ABILITY_DENSITY)) {
      throw Skipped("the mechanism does not give its density p(y|x), which a bracket needs");
    }
    if (cell.data.rows() == 0) throw Skipped("there are no rows");
    const Problem problem{cell, cell.source.has(LEAKLAB_ABILITY_POPULATION), confidence_, effort_};
    if (problem.finite) note_of_part(cell, context);
    const auto listing = listed(problem, quantity, context);
    const Estimate estimate = bracket_of(problem, listing, quantity, context);
    if (quantity != Quantity::leakage) return estimate;
    if (problem.finite) {
      report_details(problem, listing, estimate.high, context);
    } else if (certificate_.value_or(false)) {
      const Problem of_rows{cell, true, confidence_, effort_};
      report_details(of_rows, listed(of_rows, quantity, context), estimate.high, context);
    }
    return estimate;
  }

 private:
  void report_details(const Problem& problem, const std::optional<Listing>& listing, double own,
                      Context& context) const {
    const FrameView secret = problem.cell.secret;
    const auto classes = secret_classes(secret);
    const bool varies = classes && classes->count > 1;
    const bool certify = varies && certificate_.value_or(true) && context.blocks().empty();
    const bool expose = exposure_ && problem.cell.source.has(LEAKLAB_ABILITY_POPULATION);
    const bool alone = columns::without_marks(secret).columns() == 1;
    if (certify || (varies && expose && alone)) {
      const ByClass by_class(problem, *classes, listing, own, context);
      if (certify)
        by_class.report_certificate({budget_.value_or(certificate::usual_budget), classes_},
                                    context);
      if (expose && alone) by_class.report_classes(context);
    }
    if (expose && !alone) report_each_secret(problem, context);
    const Frame known = certificate::known_in(problem.cell.target);
    if (known.columns() == 0) return;
    if (classes) return report_known(problem, *classes, known, context);
    context.warn(
        "what a release adds to the known columns is bounded only for a secret of classes");
  }

  double confidence_ = 0.95;
  double effort_ = 1;
  std::optional<bool> certificate_;
  std::optional<double> budget_;
  std::optional<std::size_t> classes_;
  bool exposure_ = true;
  bool side_knowledge_ = true;  // the host reads these two
  bool whole_units_ = true;
};

}  // namespace
}  // namespace leaklab::bracket

LEAKLAB_ESTIMATOR(leaklab::bracket::Bracket)
