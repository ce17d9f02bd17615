#include "apply/guards.hpp"

#include "stages/checks.hpp"
#include "text/nearest.hpp"
#include "text/text.hpp"

namespace leaklab::host {
namespace {

constexpr std::size_t trial_rows = 200;

// The same for every mechanism that acts alike.
Frame seeded_release(const Mechanism& mechanism, FrameView data, const Bench& bench) {
  Recorder unheard{.parent = bench.recorder.parent};
  Context context = bench.context("trial", unheard);
  const Frame drawn = checked_release(mechanism, data, context);
  return Frame(published(mechanism, data, drawn, context).view());
}

// Rows with another centre, spread and range, and other shares of the categories.
Frame unlike(FrameView rows) {
  Frame other;
  for (const ColumnView column : rows) {
    const auto values = other.builder().add_like(column, rows.rows());
    for (std::size_t row = 0; row < values.size(); ++row) {
      const std::size_t levels = column.level_count();
      values[row] = levels > 0 ? static_cast<double>(row * row % 7 % levels)
                               : (3 * column[row]) + static_cast<double>(row);
    }
  }
  return other;
}

bool same_values(FrameView left, FrameView right) {
  if (left.columns() != right.columns()) return false;
  for (std::size_t i = 0; i < left.columns(); ++i) {
    if (!std::ranges::equal(left[i].values(), right[i].values())) return false;
  }
  return true;
}

}  // namespace

void require_same_code(const Recipe& recipe, const Bench& bench) {
  for (const Use& use : recipe.mechanism.steps) {
    const auto known = recipe.code.find(use.name);
    const std::string then = known == recipe.code.end() ? "" : known->second;
    const std::string now = code_of(use, bench.host.catalog());
    if (then == unknown_hash || now == unknown_hash) {
      bench.context("").warn("mechanism \"" + use.name +
                             "\" has no version, so its code may have changed since the fit");
      continue;
    }
    need(now == then,
         "mechanism \"{}\" has changed since the fit, whose figures say nothing of it now; fit "
         "again, or verify it by `release` with ‹load_fit›, and save it by ‹save_fit›",
         use.name);
  }
}

void require_all_saved(const Recipe& recipe, const LoadedSource& source, const Fitted& fitted,
                       const Bench& bench) {
  Recorder unheard{.parent = bench.recorder.parent};
  Context context = bench.context("trial", unheard);
  const auto& steps = recipe.mechanism.steps;
  const auto unsaved = std::ranges::find_if(steps, [&](const Use& use) {
    const auto step = make<Mechanism>(use, context);
    return step.has(LEAKLAB_ABILITY_PREPARE) && !step.has(LEAKLAB_ABILITY_STATE);
  });
  if (unsaved == steps.end()) return;
  const Frame& data = fitted.judged.data;
  std::vector<std::size_t> places(trial_rows);
  for (std::size_t i = 0; i < trial_rows; ++i) places[i] = i % data.rows();
  const Frame rows = take_rows(data, places);
  const Mechanism twin = assemble(recipe.mechanism, source, fitted.judged.target, fitted.tuned,
                                  context, data[data.columns() - 1].marks_gaps());
  twin.prepare(unlike(rows), context);
  if (twin.has(LEAKLAB_ABILITY_STATE)) twin.load(fitted.mechanism.save(context), context);
  need(
      same_values(seeded_release(fitted.mechanism, rows, bench), seeded_release(twin, rows, bench)),
      "mechanism \"{}\" takes something from the rows that `prepare` shows it, and the fit does "
      "not hold that; give it `save` and `load`, and fit again",
      unsaved->name);
}

void check_new_categories(const std::vector<FitColumn>& at_the_fit, const Fitted& fitted,
                          const Bench& bench) {
  const Frame& data = fitted.judged.data;
  for (std::size_t i = 0; i < at_the_fit.size(); ++i) {
    const ColumnView column = data[i];
    const auto is_new = [&](double code) {
      const auto level = static_cast<std::size_t>(code);
      return level >= at_the_fit[i].levels && column.level(level) != LEAKLAB_GAP;
    };
    if (!column.categorical()) continue;
    const auto row = std::ranges::find_if(column.values(), is_new) - column.values().begin();
    if (row == std::ssize(column.values())) continue;
    const std::string level = column.level(column.code(row));
    const std::vector<std::size_t> copies(trial_rows, row);
    const Frame release = seeded_release(fitted.mechanism, take_rows(data, copies), bench);
    const auto place = release.view().find(column.name());
    if (!place || std::ranges::count(release[*place].levels(), level) == 0) continue;
    const ColumnView answers = release[*place];
    const std::string finding = fmt::format(R"(column "{}" has "{}", which the fit never saw)",
                                            terminal_text(column.name()), terminal_text(level));
    const auto is_it = [&](double code) {
      return answers.level(static_cast<std::size_t>(code)) == level;
    };
    need(std::ranges::all_of(answers.values(), is_it),
         R"({}, and which would become one of the mechanism's answers; leave such rows out, or )"
         R"(fit again with all "categories" listed)",
         finding);
    bench.context("").warn(finding +
                           "; it passes untouched, and the fit's figures do not cover it");
  }
}

}  // namespace leaklab::host
