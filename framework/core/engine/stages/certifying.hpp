// When the rows that judge a mechanism can certify it for their population, and what to aim for so
// that they will.
#pragma once

#include "stages/fit.hpp"

namespace leaklab::host {

// Whether a table that is taken for independent rows plainly repeats them.
bool has_copies(const LoadedSource& source);

// Why no mechanism can be certified on this source; "" if one can.
std::string source_obstacle(const LoadedSource& source);

// Whether merely preparing the mechanism takes something from the rows, such as a scale.
bool adapts_to_rows(const Entry& entry, const LoadedSource& source, const Sample& sample,
                    const Bench& bench);

// Why the fit's judged rows cannot certify it; "" if they can.
std::string fit_obstacle(const Entry& entry, const LoadedSource& source, const Fitted& fitted,
                         const Bench& bench);

// An estimator cannot tell what its rows have been used for. So this takes its certificate out of
// the bench's recorder if there is an obstacle, and notes why.
void withhold_unearned_certificate(const Entry& entry, const LoadedSource& source,
                                   const Fitted& fitted, bool covers_the_file, const Bench& bench);

// What `bracket` is asked for beside the leakage.
struct Details {
  bool certificate = false;
  bool exposure = false;
  std::optional<double> budget{};  // near which the certificate is tightest
  bool binding = false;            // a verdict rests on it, so it is worth more draws
};

// Any other judge stays as it is.
Tuning with_details(Tuning by, const LoadedSource& source, const Details& details);

// The least budget of leakage among the tuning's, the steps' own and `given`.
std::optional<double> leakage_budget(const Entry& entry, std::optional<double> given,
                                     Catalog& catalog);

// The entry with `aim` as the `max_leakage` of each step that learns towards one; nothing if none
// does.
std::optional<Entry> aimed_at(const Entry& entry, double aim, Catalog& catalog);

// A fit's `margin` guards against one refusal. Under a certificate it gets further tries, so one
// standard error will do, unless the spec says.
void narrow_margins(Entry& entry, Catalog& catalog);

struct Forecast {
  double most_own = 0;  // the leakage on the judged rows up to which they certify the limit
  double least = 0;     // what they would certify if they showed no leakage at all
};

// From the shares of the classes in `training`, and only the number of the `judged` rows.
Forecast forecast(const Sample& training, const Sample& judged, const LoadedSource& source,
                  double limit, double risk);

}  // namespace leaklab::host
