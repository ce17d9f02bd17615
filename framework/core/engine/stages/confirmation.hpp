// Holds a mechanism to its budget on rows or draws that did not choose it.
//
// A mechanism that fails is tightened and tried again. Each try could pass wrongly, so the tries
// share the one chance of error that the judge's confidence allows.
#pragma once

#include "stages/certifying.hpp"

namespace leaklab::host {

class Confirmer {
 public:
  // `by` has the budget, and the judge.
  Confirmer(const Entry& entry, const Tuning& by, const Rows& rows, const FitAims& aims,
            const Bench& bench);

  std::size_t tries() const { return tries_.size(); }

  // Whether the budget binds on the certificate.
  bool certifies() const { return certifies_; }

  // The first try's judge, asked for nothing but its figure.
  Tuning search_judge() const;

  // For each try under a certificate, the leakage to aim at. They are fixed before any judged row
  // is seen, or those rows could not certify the later ones. With none, `fitted` has the refusal.
  std::vector<double> certified_aims(const Sample& training, Fitted& fitted) const;

  // Checks `fitted.mechanism`, and gives the upper end that decides. If that is within the budget,
  // `fitted` has the outcome.
  double confirm(Fitted& fitted, std::size_t attempt) const;

  // "the budget of 0.02 nats about sex"
  std::string budget_text(const Sample& sample) const;

 private:
  // The judge of one try, and its share of the error of all tries.
  struct Try {
    Tuning by;
    double share = 0;

    void state_overall_confidence(Evidence& evidence) const;
  };

  static std::vector<Try> tries_of(const Tuning& tuning, Catalog& catalog);
  std::vector<Check> checks_of(const Mechanism& mechanism, std::size_t attempt) const;

  const Rows& rows_;
  const Bench& bench_;
  std::string key_;
  Tuning by_;
  bool certifies_;
  bool details_;
  std::vector<Try> tries_;
};

// Gives the bench's recorder what a fit that was kept has reported.
void pass_on(const Recorder& reports, const Bench& bench);

}  // namespace leaklab::host
