// What lies behind the mean leakage of a set of rows: a certificate for their population, who is
// exposed, and what an attacker with side knowledge gains. Each goes to the context as metrics.
#pragma once

#include "exact.hpp"
#include "posteriors.hpp"

namespace leaklab::bracket {

struct CertificateTerms {
  double budget;
  std::optional<std::size_t> classes;  // of the population; by default the secret's categories
};

// One channel on the rows of a cell, class by class: summed if it is `listed`, and else drawn.
class ByClass {
 public:
  // `own` is about what it leaks. The first three are borrowed.
  ByClass(const Problem& problem, const columns::Groups& classes,
          const std::optional<Listing>& listed, double own, Context& context);

  // `certified`, `certified_gap` and `certified_guess`; see certificate/certificate.hpp.
  void report_certificate(const CertificateTerms& terms, const Context& context) const;

  // `class.COLUMN=VALUE`: the mean of ln p(y|s) - ln p(y) over the people of that class.
  void report_classes(const Context& context) const;

 private:
  double own_leakage(double risk) const;
  double own_gap(std::size_t label, double risk) const;
  Metric of_class(std::size_t label) const;

  const Problem& problem_;
  const columns::Groups& classes_;
  const std::optional<Listing>& listed_;
  std::vector<double> prior_;
  PosteriorDraws drawn_;
};

// `known`, which is I(S;K), and `added`, which is I(S;Y | K).
void report_known(const Problem& problem, const columns::Groups& classes, FrameView known,
                  Context& context);

}  // namespace leaklab::bracket
