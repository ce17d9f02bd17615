// Groups the rows whose releases are equal. k is the size of the smallest group (Sweeney 2002), l
// the fewest different secrets in a group, and t the farthest that a group's secrets are from the
// table's. They describe these rows only, and mean little under added noise, where each row is
// alone.
#include <leaklab/plugin.hpp>

#include "tally/counts.hpp"
#include "tally/diversity.hpp"

namespace {

using namespace leaklab;

class Anonymity {
 public:
  static constexpr auto name = "anonymity";
  static constexpr auto summary = "The k-anonymity, l-diversity and t-closeness of the release";

  static void measure(const Cell& cell, Context& context) {
    const std::size_t rows = cell.release.rows();
    if (rows == 0 || cell.secret.columns() == 0) throw Skipped("it needs rows and a secret");
    const columns::Groups groups = tally::distinct_rows(cell.release);
    const columns::Members members(groups);
    const tally::Secrets secrets(cell.secret);
    std::size_t smallest = rows;
    std::size_t alone = 0;
    tally::Diversity worst{rows, 0};
    for (std::size_t group = 0; group < groups.count; ++group) {
      const tally::Diversity found = secrets.within(members[group]);
      worst = {std::min(worst.distinct, found.distinct), std::max(worst.distance, found.distance)};
      smallest = std::min(smallest, members[group].size());
      alone += members[group].size() == 1 ? 1 : 0;
    }
    if (alone == rows) context.note("no two rows are equal, as under any added noise");
    context.metric({"k", static_cast<double>(smallest)});
    context.metric({"l", static_cast<double>(worst.distinct)});
    context.metric({"t", worst.distance});
    context.metric({"groups", static_cast<double>(groups.count)});
    context.metric({"unique_share", static_cast<double>(alone) / static_cast<double>(rows)});
  }
};

}  // namespace

LEAKLAB_MEASURE(Anonymity)
