#include "stages/fit.hpp"

#include <fmt/format.h>

#include <map>

#include "stages/chain.hpp"
#include "stages/confirmation.hpp"
#include "tables/cell.hpp"

namespace leaklab::host {
namespace {

void require_as_spelled(const ColumnView& column, const Value& categories,
                        const tables::Format& format) {
  std::vector<std::string> listed;
  for (const Value& item : categories.items()) {
    if (item.is(Value::Type::text)) listed.push_back(item.text());
  }
  const tables::Keys keys(listed, format);
  for (const std::string& level : column.levels()) {
    const auto found = keys.find(tables::Cell(level, format));
    if (!found || listed[*found] == level) continue;
    throw BadInput(fmt::format(
        R"("categories" lists "{}" for column "{}", which the table spells "{}": list it so)",
        listed[*found], column.name(), level));
  }
}

// A private release finds a cell among a mechanism's "categories" by its value, and a mechanism
// finds a table's level by its spelling. Where the two differ, the leakage that is measured is not
// that of the file which the same spec releases.
void require_categories_as_spelled(const Entry& mechanism, const LoadedSource& source) {
  if (source.population() == nullptr || source.use().name != "table") return;
  std::map<std::string, ColumnView> unchecked;
  for (const ColumnView column : source.population()->data) {
    if (column.categorical()) unchecked.emplace(column.name(), column);
  }
  for (const Use& step : mechanism.steps) {
    const Value* categories = step.settings.find("categories");
    if (categories == nullptr) continue;
    const tables::Format format = tables::format_from(source.use().settings);
    for (std::size_t i = 0; i < categories->keys().size(); ++i) {
      // A later step that lists the column again reads the earlier one's answers.
      if (const auto column = unchecked.extract(categories->keys()[i])) {
        require_as_spelled(column.mapped(), categories->items()[i], format);
      }
    }
  }
}

// A mechanism that learns towards a budget of its own is given less, to leave the certificate room.
void fit_to_certificate(const Entry& entry, const Rows& rows, double limit, const FitAims& aims,
                        const Bench& bench, Fitted& fitted) {
  Tuning by;
  by.budget.limit = limit;
  by.by = {release_bound, {}, {}};
  by.unit = aims.unit;
  const Confirmer confirmer(entry, by, rows, aims, bench);
  const std::vector<Sample> parts = rows.training(1, bench);
  const Sample& training = parts.front();
  const std::vector<double> tried = confirmer.certified_aims(training, fitted);
  if (!fitted.refusal.empty()) return;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t attempt = 0; attempt < tried.size(); ++attempt) {
    bench.begin(attempt == 0 ? "fitting" : "fitting again, for less leakage");
    Recorder reports{.parent = bench.recorder.parent};
    Context context = bench.context(rows.key() + "|" + entry.identity + "|fit", reports);
    Entry aimed = aimed_at(entry, tried[attempt], bench.host.catalog()).value_or(entry);
    narrow_margins(aimed, bench.host.catalog());
    fitted.mechanism = assemble(aimed, rows.source(), training.target, {}, context);
    train(fitted.mechanism, training, context);
    least = std::min(least, confirmer.confirm(fitted, attempt));
    if (least <= limit) return pass_on(reports, bench);
  }
  fitted.refusal =
      fmt::format("{} cannot be certified: in {} fits, the bound stays at {:.4g} or more",
                  confirmer.budget_text(training), tried.size(), least * per_nat(aims.unit));
}

// A step with the parameter `include_target` can then leave room for what the target leaks.
Entry told_of_target(Entry entry, const LoadedSource& source, Catalog& catalog) {
  for (Use& step : entry.steps) {
    const Parameter* own = catalog.get(Kind::mechanism, step.name).parameter("include_target");
    if (source.include_target() && own != nullptr && own->type == Value::Type::boolean) {
      step.settings.set("include_target", true);
    }
  }
  return entry;
}

}  // namespace

Mechanism assemble(const Entry& entry, const LoadedSource& source, FrameView target,
                   const std::optional<Value>& tuned, Context& context, bool more_marks) {
  require_categories_as_spelled(entry, source);
  std::vector<std::string> names;
  if (source.population() != nullptr) {
    names = columns::without_marks(source.population()->data).view().names();
  }
  std::vector<Step> steps;
  for (Use use : entry.steps) {
    if (tuned && entry.tuning && std::ranges::count(entry.tuning->steps, steps.size()) > 0) {
      use.settings.set(entry.tuning->parameter.name, *tuned);
    }
    const auto mechanism = make<Mechanism>(use, context);
    steps.push_back({mechanism, step_columns(use.columns, names),
                     mechanism.gap_treatment(context) == GapTreatment::marked});
  }
  return chain(std::move(steps),
               source.include_target() ? target.names() : std::vector<std::string>{},
               more_marks || source.has_marks());
}

void train(const Mechanism& mechanism, const Sample& sample, Context& context) {
  mechanism.prepare(sample.data, context);
  if (mechanism.has(LEAKLAB_ABILITY_FIT)) {
    context.set_blocks(sample.blocks);
    mechanism.fit(sample.secret, sample.data, sample.target, context);
  }
}

Fitted fit_mechanism(const Entry& written, const Rows& rows, const Bench& bench,
                     const FitAims& aims) {
  const Entry entry = told_of_target(written, rows.source(), bench.host.catalog());
  Context context = bench.context(rows.key() + "|" + entry.identity + "|fit");
  const bool fits = assemble(entry, rows.source(), {}, {}, context).has(LEAKLAB_ABILITY_FIT);
  bool learns = fits || entry.tuning;
  if (entry.certify && !learns) {
    learns = adapts_to_rows(entry, rows.source(), rows.judged(false, bench), bench);
  }
  Fitted fitted{{}, rows.judged(learns, bench), learns};
  if (entry.tuning) {
    tune(entry, rows, fits, aims, bench, fitted);
    return fitted;
  }
  if (entry.certify && fits) {
    const auto limit = leakage_budget(entry, aims.max_leakage, bench.host.catalog());
    if (limit && aimed_at(entry, *limit, bench.host.catalog())) {
      fit_to_certificate(entry, rows, *limit, aims, bench, fitted);
      return fitted;
    }
  }
  fitted.mechanism = assemble(entry, rows.source(), fitted.judged.target, {}, context);
  if (learns) {
    bench.begin("fitting");
    train(fitted.mechanism, rows.training(1, bench).front(), context);
  } else {
    fitted.mechanism.prepare(fitted.judged.data, context);
  }
  return fitted;
}

}  // namespace leaklab::host
