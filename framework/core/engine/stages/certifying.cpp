#include "stages/certifying.hpp"

#include <fmt/format.h>

#include "certificate/certificate.hpp"
#include "columns/inputs.hpp"
#include "evidence/certificates.hpp"
#include "loader/schema.hpp"
#include "stages/checks.hpp"
#include "stages/subject.hpp"
#include "tally/counts.hpp"

namespace leaklab::host {
namespace {

// Unless gaps count, a row without the secret is of no class.
Frame rows_with_secret(FrameView secret, const LoadedSource& source) {
  if (!source.has_gaps()) return side_by_side(secret, {});
  return take_rows(secret, columns::rows_unless(columns::gap_rows(secret, source.gaps())));
}

// Those of the whole table, since a rare one may be missing from the judged rows.
std::size_t classes_of(const LoadedSource& source) {
  if (source.population() == nullptr) return 0;
  const Frame secret = rows_with_secret(source.population()->secret, source);
  return secret.rows() == 0 ? 0 : tally::distinct_rows(secret).count;
}

// One row of each person, if a person is the unit.
Frame secrets_of_units(const Sample& sample, const LoadedSource& source) {
  if (source.unit() != Evidence::Unit::person || sample.blocks.empty()) {
    return rows_with_secret(sample.secret, source);
  }
  const auto firsts = tally::first_rows({sample.blocks.of_row, sample.blocks.count});
  const Frame people = take_rows(sample.secret, firsts);
  return Frame(rows_with_secret(people, source).view());
}

}  // namespace

bool has_copies(const LoadedSource& source) {
  const Sample* all = source.population();
  return all != nullptr && source.independent() &&
         columns::seems_copied(side_by_side(columns::without_marks(all->secret), all->data));
}

std::string source_obstacle(const LoadedSource& source) {
  if (!source.independent() && source.unit() != Evidence::Unit::person) {
    return source.serial() ? "the rows of a series are not independent draws"
                           : "the rows of a group are not independent draws";
  }
  if (source.population() == nullptr) return "";
  const FrameView secret = source.population()->secret;
  if (!coarsened_columns(secret, source.exact_secret()).empty()) {
    return "the secret's bins were cut on these very rows; give it fixed ones, as a column of "
           "categories";
  }
  for (const ColumnView column : secret) {
    if (column.type() != ColumnType::continuous) continue;
    return "the secret \"" + column.name() + "\" is continuous, and not one of a few classes";
  }
  const std::vector<bool> gaps = columns::gap_rows(secret);
  if (const auto unknown_rows = std::ranges::count(gaps, true);
      unknown_rows > 0 && !source.counts_gaps()) {
    return fmt::format(
        R"({} rows have no recorded secret, and nothing shows what their release tells; )"
        R"(‹missing = "drop"› leaves them out)",
        unknown_rows);
  }
  if (source.independent()) {
    return has_copies(source) ? R"(many rows are copies of others, and so no independent draws; )"
                                R"(remove the copies, or name whose they are as "group")"
                              : "";
  }
  const Blocks& blocks = source.blocks();
  const Frame in_order =
      source.rows_at(columns::every_place(secret.rows())).secret;  // as the blocks are
  const columns::Groups people{blocks.of_row, blocks.count};
  if (blocks.count != source.groups()) return "the series are too few to stand for a population";
  if (columns::crossed(people, tally::distinct_rows(in_order)).count > people.count) {
    return "the secret varies within a person, whose rows are not independent draws";
  }
  return "";
}

bool adapts_to_rows(const Entry& entry, const LoadedSource& source, const Sample& sample,
                    const Bench& bench) {
  Recorder ignored{.parent = bench.recorder.parent};
  Context context = bench.context("adapts", ignored);
  const FrameView data = sample.data;
  const FrameView probe = data.head(64);
  const std::size_t half = data.rows() / 2;
  Frame release;
  const auto densities_after = [&](FrameView seen) {
    const Mechanism mechanism = assemble(entry, source, sample.target, {}, context);
    mechanism.prepare(seen, context);
    if (release.columns() == 0) release = checked_release(mechanism, probe, context);
    std::vector<double> densities(probe.rows() * probe.rows());
    mechanism.log_density(probe, release, densities, context);
    return densities;
  };
  try {
    const Mechanism mechanism = assemble(entry, source, sample.target, {}, context);
    if (!mechanism.has(LEAKLAB_ABILITY_PREPARE) || !mechanism.has(LEAKLAB_ABILITY_DENSITY)) {
      return false;
    }
    const std::vector<double> of_all = densities_after(data);
    return densities_after(data.head(half)) != of_all ||
           densities_after(slice_rows(data, half, data.rows() - half)) != of_all;
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception&) {
    return true;
  }
}

std::string fit_obstacle(const Entry& entry, const LoadedSource& source, const Fitted& fitted,
                         const Bench& bench) {
  if (std::string reason = source_obstacle(source); !reason.empty()) return reason;
  if (fitted.steered_by_judged) {
    return "tuning changed its setting after a look at the rows that it had kept back; a new fit "
           "with ‹certify› tunes without that";
  }
  if (!fitted.learns && adapts_to_rows(entry, source, fitted.judged, bench)) {
    return "the mechanism took a scale or a bound from these very rows; a new fit with ‹certify› "
           "keeps half of them back";
  }
  return "";
}

void withhold_unearned_certificate(const Entry& entry, const LoadedSource& source,
                                   const Fitted& fitted, bool covers_the_file, const Bench& bench) {
  std::vector<Metric>& metrics = bench.recorder.metrics;
  if (std::ranges::none_of(metrics, is_certified)) return;
  const std::string reason =
      covers_the_file ? fit_obstacle(entry, source, fitted, bench) : "rows with gaps were left out";
  if (reason.empty()) return;
  std::erase_if(metrics, is_certified);
  bench.context("").note("no certificate: " + reason);
}

Tuning with_details(Tuning by, const LoadedSource& source, const Details& details) {
  constexpr double binding_effort = 3;
  if (by.budget.on != Budget::On::leakage || by.by.name != release_bound) return by;
  Value& settings = by.by.settings;
  settings.set("certificate", details.certificate);
  settings.set("exposure", details.exposure);
  if (!details.certificate) return by;
  const auto unless_set = [&](const char* name, const Value& value) {
    if (settings.find(name) == nullptr) settings.set(name, value);
  };
  if (details.budget && *details.budget > 0) unless_set("budget", *details.budget);
  if (const std::size_t classes = classes_of(source); classes > 1) unless_set("classes", classes);
  if (details.binding) unless_set("effort", binding_effort);
  return by;
}

std::optional<double> leakage_budget(const Entry& entry, std::optional<double> given,
                                     Catalog& catalog) {
  const auto tighten = [&](double limit) { given = std::min(given.value_or(limit), limit); };
  const auto& tuning = entry.tuning;
  if (tuning && tuning->budget.on == Budget::On::leakage) tighten(tuning->budget.limit);
  for (std::size_t i = 0; i < entry.steps.size(); ++i) {
    // The value at which a search starts is no budget.
    if (tuning && tuning->parameter.name == "max_leakage" &&
        std::ranges::count(tuning->steps, i) > 0) {
      continue;
    }
    const Use& step = entry.steps[i];
    const Value settings = resolve(catalog.get(Kind::mechanism, step.name), step.settings);
    const Value* own = settings.find("max_leakage");
    if (own != nullptr && own->is_number()) tighten(own->real());
  }
  return given;
}

std::optional<Entry> aimed_at(const Entry& entry, double aim, Catalog& catalog) {
  std::optional<Entry> aimed;
  for (std::size_t i = 0; i < entry.steps.size(); ++i) {
    const Use& step = entry.steps[i];
    const Parameter* own = catalog.get(Kind::mechanism, step.name).parameter("max_leakage");
    if (own == nullptr || own->type != Value::Type::real || own->depth > 0) continue;
    if (step.settings.find("max_distortion") != nullptr) continue;
    if (!aimed) aimed = entry;
    aimed->steps[i].settings.set("max_leakage", aim);
  }
  return aimed;
}

void narrow_margins(Entry& entry, Catalog& catalog) {
  for (Use& step : entry.steps) {
    const Plugin& plugin = catalog.get(Kind::mechanism, step.name);
    const Parameter* margin = plugin.parameter("margin");
    if (margin == nullptr || plugin.parameter("max_leakage") == nullptr) continue;
    if (margin->type != Value::Type::real || !margin->default_value || margin->minimum >= 1)
      continue;
    if (step.settings.find("margin") == nullptr && margin->default_value->real() > 1) {
      step.settings.set("margin", 1.0);
    }
  }
}

Forecast forecast(const Sample& training, const Sample& judged, const LoadedSource& source,
                  double limit, double risk) {
  const auto rows = static_cast<double>(secrets_of_units(judged, source).rows());
  std::vector<double> counts =
      tally::shares(tally::distinct_rows(secrets_of_units(training, source)));
  if (counts.size() < 2 || rows < 2) return {-1, unknown};
  for (double& count : counts) count *= rows;
  const certificate::Bounds bounds({counts, static_cast<double>(classes_of(source)),
                                    risk * (1 - certificate::sampling_share), limit});
  return {bounds.own_within(limit), bounds.leakage(0)};
}

}  // namespace leaklab::host
