// Checks a plan's settings, shares its epsilon out, and turns it into questions. No file is opened.
#pragma once

#include <array>

#include "query/tally.hpp"

namespace leaklab::query {

// In the order of QueryRequest::Statistic.
inline constexpr std::array statistic_names{"count", "histogram", "sum",
                                            "mean",  "variance",  "quantile"};

// In proportion to the weights, to 12 digits. They add up to the epsilon exactly.
std::vector<Amount> shares_of(const Amount& epsilon, const std::vector<double>& weights);

// Throws BadInput, which marks the settings at fault.
Question question_of(const QueryPlan::Item& item, Privacy privacy);

// For a message about a plan, whose settings are keys wherever it is shown.
std::string with_quoted_keys(std::string message);

struct CheckedPlan {
  // Each throws BadInput.
  explicit CheckedPlan(const QueryRequest& request);
  explicit CheckedPlan(QueryPlan asked);

  QueryPlan plan;
  Survey survey;
  std::vector<QueryResult> results;  // all but their answers

 private:
  void check();
};

}  // namespace leaklab::query
