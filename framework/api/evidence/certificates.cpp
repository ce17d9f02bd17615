#include "evidence/certificates.hpp"

#include <fmt/format.h>

#include <cmath>

#include "evidence/words.hpp"
#include "text/text.hpp"

namespace leaklab::host {
namespace {

constexpr std::size_t most_listed_classes = 10;

bool is_or_is_under(const Metric& metric, const std::string& name) {
  return metric.name == name || metric.name.starts_with(name + ".");
}

const Metric* metric_named(std::span<const Metric> metrics, const std::string& name) {
  const auto found = std::ranges::find(metrics, name, &Metric::name);
  return found == metrics.end() ? nullptr : &*found;
}

std::string rounded_up(double bound) {
  if (!(bound > 0)) return "0";
  const double step = std::pow(10.0, std::floor(std::log10(bound)) - 2);
  return fmt::format("{:.3g}", std::ceil((bound / step) - 1e-9) * step);
}

std::string under_name(Metric metric, std::string name, const std::string& unit) {
  metric.name = std::move(name);
  return metric_text(metric, unit);
}

}  // namespace

bool is_certified(const Metric& metric) {
  return metric.name == "certified" || metric.name == "certified_gap" ||
         metric.name == "certified_guess";
}

bool is_exposure(const Metric& metric) {
  return std::ranges::any_of(std::array{"secret", "class", "known", "with_known", "added"},
                             [&](const char* name) { return is_or_is_under(metric, name); });
}

std::optional<Certificate> certificate_in(std::span<const Check> checks) {
  for (const Check& check : checks) {
    const Metric* leakage = metric_named(check.tail, "certified");
    const Metric* gap = metric_named(check.tail, "certified_gap");
    const Metric* guess = metric_named(check.tail, "certified_guess");
    if (leakage == nullptr || gap == nullptr || guess == nullptr) continue;
    return Certificate{leakage->value, gap->value, guess->value, leakage->evidence, check.rows};
  }
  return std::nullopt;
}

Estimate figure_of(const Certificate& certificate) {
  return {.value = certificate.leakage, .evidence = certificate.evidence};
}

std::vector<std::string> certificate_lines(const Certificate& certificate,
                                           const std::string& unit) {
  const Evidence& evidence = certificate.evidence;
  const std::string gap =
      certificate.gap < 1
          ? fmt::format(
                "no rule flags one class more than {} points more often than the rest; so no model "
                "trained on the release has a larger gap in demographic parity",
                rounded_up(100 * certificate.gap))
          : "how well one class can be told from the rest is not bounded: a class is too rare, or "
            "too well shown";
  const std::string choice =
      "it is for an attacker with no side knowledge; and if this mechanism was picked among "
      "several by their results on those rows, their risks add up";
  return {fmt::format("leakage about {}: at most {} {}", evidence.about,
                      rounded_up(certificate.leakage * per_nat(unit)), unit),
          fmt::format("no attacker guesses {} right more than {} points more often than by always "
                      "naming the commonest class",
                      evidence.about, rounded_up(100 * certificate.guess)),
          gap,
          "all three together: " + evidence_text(evidence),
          fmt::format("it rests on {}{} that did not shape the mechanism, and holds if they are "
                      "independent draws from a population with no class that the table lacks",
                      units_text(certificate.rows, evidence.unit),
                      certificate.earlier ? " of the saved fit's table" : ""),
          choice};
}

std::string uncertifiable_text(const std::string& reason) {
  return "the budget cannot be certified: " + reason;
}

std::vector<std::string> exposure_lines(std::span<const Metric> exposure, const std::string& unit) {
  std::vector<std::string> lines;
  std::vector<Metric> classes;
  for (const Metric& metric : exposure) {
    if (is_or_is_under(metric, "class")) classes.push_back(metric);
    if (!is_or_is_under(metric, "secret")) continue;
    lines.push_back(under_name(metric, "about " + metric.evidence.about + " alone", unit));
  }
  std::ranges::stable_sort(classes, std::greater{}, &Metric::value);
  for (std::size_t i = 0; i < std::min(classes.size(), most_listed_classes); ++i) {
    const std::string name = classes[i].name.substr(classes[i].name.find('.') + 1);
    lines.push_back(under_name(classes[i], "the mean for " + name, unit));
  }
  if (classes.size() > most_listed_classes) {
    lines.push_back(
        fmt::format("and {} more that are less exposed", classes.size() - most_listed_classes));
  }
  if (!classes.empty())
    lines.emplace_back("a class of few rows reads high, since they stand for only themselves");
  return lines;
}

std::vector<std::string> known_lines(std::span<const Metric> exposure, const std::string& unit) {
  std::vector<std::string> lines;
  if (const Metric* known = metric_named(exposure, "known")) {
    lines.push_back(under_name(*known, "known about " + known->evidence.about, unit));
  }
  if (const Metric* added = metric_named(exposure, "added")) {
    lines.push_back(
        under_name(*added, "added by the release about " + added->evidence.about, unit) + "; " +
        evidence_text(added->evidence));
    const std::string& about = added->evidence.about;
    if (about.find(" bins", about.find(", given ")) != std::string::npos) {
      lines.emplace_back("that is no bound for an attacker who has the numbers, and not just bins");
    }
  }
  if (const Metric* added = metric_named(exposure, "attack.added")) {
    lines.push_back(
        under_name(*added, "gained by a trained attack on " + added->evidence.about, unit));
  }
  for (const std::string score : {"auc", "accuracy", "r2"}) {
    const Metric* alone = metric_named(exposure, "attack.known." + score);
    const Metric* both = metric_named(exposure, "attack.with_known." + score);
    if (alone == nullptr || both == nullptr) continue;
    lines.push_back(
        fmt::format("{} of a trained attack on {}: {} without the release, {} with it ({})", score,
                    both->evidence.about, short_text(alone->value), short_text(both->value),
                    name_of(Evidence::Kind::estimate)));
  }
  return lines;
}

std::string release_unit_text(Evidence::Unit unit, std::optional<std::size_t> window) {
  if (unit == Evidence::Unit::person) return "this is what all rows of one person tell together";
  if (unit == Evidence::Unit::window) {
    return fmt::format(
        "this is what {} rows together tell of the secret in their middle; more can tell more",
        window.value_or(1));
  }
  return "this is for one row by itself: several together, as in a moving average, can tell much "
         "more";
}

}  // namespace leaklab::host
