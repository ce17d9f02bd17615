#include "evidence/certificates.hpp"
#include "release/release.hpp"
#include "stages/shown_cell.hpp"

namespace leaklab::host {

void find_exposure(const Rows& rows, const Cell& cell, const Blocks& blocks, const Bench& bench,
                   Release& result) {
  if (const auto& checks = result.findings.checks; !checks.empty()) {
    result.exposure.clear();
    std::ranges::copy_if(checks.back().tail, std::back_inserter(result.exposure), is_exposure);
  }
  for (Check& check : result.findings.checks) {
    std::erase_if(check.tail,
                  [](const Metric& metric) { return is_exposure(metric) || is_certified(metric); });
  }
  const LoadedSource& source = rows.source();
  if (source.known().columns() == 0) return;
  Recorder reports{.parent = bench.recorder.parent};
  Context context = bench.context("release|known", reports);
  const Use attack{"attack", {}, {}};
  try {
    const auto measure = make<Measure>(attack, context);
    const ShownCell shown(
        cell, blocks, source, measure, ShownCell::Purpose::measure, context,
        side_knowledge_for(attack, Kind::measure, rows, cell.data.rows(), bench.host.catalog()));
    shown.measure(measure, context);
    for (Metric& metric : reports.metrics) {
      if (!is_exposure(metric)) continue;
      shown.describe(metric);
      metric.evidence =
          completed(metric.evidence, metric.interval, metric.high, source.subject(cell.secret));
      metric.name.insert(0, "attack.");
      result.exposure.push_back(std::move(metric));
    }
  } catch (const Skipped& reason) {
    result.unmeasured.push_back(std::string("attack with the known columns: ") + reason.what());
  }
  // The bracket knows a number only by its bin, so the attack may find more.
  const auto& budget = result.budgets.leakage;
  if (budget && std::ranges::any_of(result.exposure, [&](const Metric& metric) {
        return (metric.name == "added" || metric.name == "attack.added") && metric.value > *budget;
      })) {
    bench.context("").warn(
        "to an attacker who has the known columns, the release adds more than the budget, which is "
        "for one who has nothing else");
  }
}

}  // namespace leaklab::host
