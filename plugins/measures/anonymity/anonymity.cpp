// Groups the rows whose releases are equal. k is the size of the smallest group (Sweeney 2002), l
// the fewest different secrets in a group, and t the farthest that a group's secrets are from the
// table's; a gap is no secret. They describe these rows only, and mean little under added noise,
// where each row is alone.
#include <leaklab/plugin.hpp>

#include "tally/diversity.hpp"

namespace {

using namespace leaklab;

class Anonymity {
 public:
  static constexpr auto name = "anonymity";
  static constexpr auto summary = "The k-anonymity, l-diversity and t-closeness of the release";
  static GapTreatment gap_treatment() { return GapTreatment::marked; }
  static bool takes_blocks() { return true; }

  static void measure(const Cell& cell, Context& context) {
    const std::size_t rows = cell.release.rows();
    if (rows == 0 || cell.secret.columns() == 0) throw Skipped("it needs rows and a secret");
    const std::vector<tally::Crowd> crowds = tally::crowds_of(cell.secret, cell.release);
    const auto alone =
        static_cast<std::size_t>(std::ranges::count(crowds, 1U, &tally::Crowd::rows));
    if (alone == rows) context.note("no two rows are equal, as under any added noise");
    for (const Metric& metric : tally::anonymity_metrics(tally::worst_of(crowds))) {
      context.metric(metric);
    }
    context.metric(tally::counted_metric("groups", static_cast<double>(crowds.size())));
    context.metric(tally::counted_metric("unique_share",
                                         static_cast<double>(alone) / static_cast<double>(rows)));
  }
};

}  // namespace

LEAKLAB_MEASURE(Anonymity)
