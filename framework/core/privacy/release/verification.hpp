// Holds a fitted mechanism to its budgets, before anything is released.
#pragma once

#include "release/release.hpp"
#include "release/saved_fit.hpp"

namespace leaklab::host {

// The least that the plan, the tuning and the mechanism's own settings ask for.
Budgets budgets_of(const ReleasePlan& plan, Catalog& catalog);

struct Verifier {
  const ReleasePlan& plan;
  const Budgets& budgets;
  const Rows& rows;
  const Fitted& fitted;
  const Sample& table;     // in the file's order, with the columns as the fit knows them
  const Sample& shuffled;  // the same, in the order of `rows`
  const Bench& bench;

  Findings check_new_fit() const;

  // On its own table a fit gets the findings that it got when it was made. On a table that has most
  // of those rows, its check on unseen rows still counts.
  Findings check_saved_fit(const std::optional<FitRecord>& record) const;

  // Its part for a table that is not, or is no longer judged as, the fit's own.
  Findings check_other_table(const std::optional<FitRecord>& record, bool certify) const;

  // Bounds the leakage on all rows anew, with more columns that the file shows as they are.
  void check_again_with(FrameView more, Findings& findings) const;

  FitRecord record(const Findings& findings) const;
};

// Why the findings do not show the budgets met; "" if they do.
std::string shortfall(const ReleasePlan& plan, const Budgets& budgets, const Findings& findings);

}  // namespace leaklab::host
