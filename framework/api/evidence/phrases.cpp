#include <fmt/format.h>

#include "evidence/words.hpp"
#include "text/text.hpp"

namespace leaklab::host {

std::string range_text(const Estimate& figure, double scale) {
  if (std::isnan(figure.low) || std::isnan(figure.high)) return short_text(figure.value * scale);
  return short_text(figure.low * scale) + " to " + short_text(figure.high * scale);
}

std::string units_text(std::size_t count, Evidence::Unit unit) {
  constexpr std::array plurals{"rows", "rows", "people", "windows"};
  return fmt::format("{} {}", count, plurals.at(static_cast<std::size_t>(unit)));
}

std::string check_text(const Check& check, const std::string& unit, bool earlier) {
  const std::string figure = range_text(check.figure, per_nat(unit)) + " " + unit;
  const std::string units = units_text(check.rows, check.figure.evidence.unit);
  if (check.on == Check::On::all_rows) return fmt::format("{} on all {}", figure, units);
  return fmt::format("{} on the {} that the fit did not see{}", figure, units,
                     earlier ? " when it was made, on a table with mostly these rows" : "");
}

std::string unverifiable_text(const std::string& reason) {
  return fmt::format("the budget {}: {}", refusal_text(Verdict::unverified), reason);
}

std::string metric_text(const Metric& metric, const std::string& unit) {
  const bool information = metric.unit == "nats";
  const double scale = information ? per_nat(unit) : 1;
  const bool range = metric.interval == Interval::bound;
  std::string text = metric.name + ": ";
  if (std::isnan(metric.value)) return text + "not defined here";
  const bool count = !information && metric.value == std::round(metric.value);
  if (range) {
    text += range_text({metric.value, metric.low, metric.high}, scale);
  } else {
    text += count ? exact_text(metric.value) : short_text(metric.value * scale);
  }
  if (information) text += " " + unit;
  // A value that is shown without its interval is no bound, whatever the interval's ends are.
  const Evidence::Kind kind = metric.evidence.kind;
  if (!range && kind != Evidence::Kind::unstated && kind != Evidence::Kind::exact) {
    const bool by_value = metric.interval == Interval::none;
    text += fmt::format(" ({})", name_of(by_value ? kind : Evidence::Kind::estimate));
  }
  return text;
}

std::string plan_text(const RunPlan& plan) {
  return fmt::format("{}{} cells, {} already done, {} to run{}",
                     plan.file.empty() ? "" : plan.file.string() + ": ", plan.cells,
                     plan.cells - plan.to_run - plan.unlisted, plan.to_run,
                     plan.unlisted > 0 ? fmt::format(", {} not listed", plan.unlisted) : "");
}

std::string progress_text(const Progress& progress) {
  if (progress.total > 0)
    return fmt::format("{}/{} {}", progress.done, progress.total, progress.stage);
  return progress.done > 0 ? fmt::format("{}, step {}", progress.stage, progress.done + 1)
                           : progress.stage;
}

}  // namespace leaklab::host
