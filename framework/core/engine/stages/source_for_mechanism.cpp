// Settles what each step of a mechanism gets of a table's gaps; see LEAKLAB_ABILITY_GAPS.

#include "stages/chain.hpp"
#include "stages/source.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

using NameSet = std::set<std::string>;

// A step that names what an earlier one made may depend on any column.
NameSet columns_read(const Use& step, const Sample& all, bool include_target) {
  const Frame data = columns::without_marks(all.data);
  const std::vector<std::string> names = data.view().names();
  const std::vector<std::string> listed = step_columns(step.columns, names);
  NameSet read(listed.begin(), listed.end());
  const NameSet every(names.begin(), names.end());
  if (read.empty() || !std::ranges::includes(every, read)) read = every;
  for (const ColumnView column : include_target ? all.target.view() : FrameView()) {
    read.erase(column.name());
  }
  return read;
}

// Some rows, in which the category LEAKLAB_GAP of the `passed` columns becomes a stand-in and a
// mark.
Frame marked_table(FrameView data, std::span<const std::size_t> rows, const NameSet& passed) {
  Frame table;
  Frame marks;
  for (std::size_t i = 0; i < data.columns(); ++i) {
    const Frame taken = columns::table_of_rows(data.slice_columns(i, 1), rows);
    if (taken.columns() == 0) continue;
    const ColumnView column = taken[0];
    const auto gap = passed.contains(column.name()) ? columns::gap_code(column) : std::nullopt;
    if (!gap || column.level_count() == 1) {
      table.builder().copy(column);
      continue;
    }
    std::vector<std::string> levels = column.levels();
    levels.erase(levels.begin() + static_cast<std::ptrdiff_t>(*gap));
    const auto codes = table.builder().add_categorical(column.name(), rows.size(), levels);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::size_t code = column.code(row);
      if (code != *gap) codes[row] = static_cast<double>(code > *gap ? code - 1 : code);
    }
    columns::add_mark(marks, column.name(), columns::gap_rows(taken));
  }
  table.builder().copy(marks.view());
  return table;
}

}  // namespace

LoadedSource::LoadedSource(const LoadedSource& whole, std::vector<std::size_t> rows,
                           const NameSet& passed)
    : use_(whole.use_),
      identity_(whole.identity_),
      include_target_(whole.include_target_),
      handed_over_(true),
      counts_gaps_(whole.counts_gaps_),
      population_({columns::table_of_rows(whole.population()->secret, rows),
                   marked_table(whole.population()->data, rows, passed),
                   columns::table_of_rows(whole.population()->target, rows)}),
      exact_secret_(columns::table_of_rows(whole.exact_secret_, rows)),
      layout_(whole.layout_.of_rows(rows)),
      blocks_(whole.blocks_.of_rows(rows)),
      origins_(std::move(rows)),
      known_(columns::table_of_rows(whole.known_, origins_)),
      grouped_(whole.grouped_),
      rows_in_file_(whole.rows_in_file_) {
  serve();
}

std::unique_ptr<LoadedSource> LoadedSource::for_mechanism(
    const Entry& mechanism, const Bench& bench, const std::optional<NameSet>& known_to_fit) {
  if (!has_gaps_) return nullptr;
  const Sample& all = *population();
  if (!arrangement_.empty()) arrange("", columns::every_place(all.data.rows()));
  Context context = bench.context("gaps");
  columns::UsableRows usable(all.data.rows());
  NameSet passed;
  std::string choosy;
  for (const Use& use : mechanism.steps) {
    const auto step = make<Mechanism>(use, context);
    const GapTreatment treatment = step.gap_treatment(context);
    const NameSet read = columns_read(use, all, include_target_);
    Frame refused;
    for (const ColumnView column : all.data) {
      const std::string name = columns::marked_name(column);
      if (!read.contains(name)) continue;
      if (treatment == GapTreatment::passed) {
        if (!counts_gaps_ && !column.marks_gaps() && columns::gap_code(column)) passed.insert(name);
      } else if (treatment == GapTreatment::left_out ||
                 (known_to_fit && !known_to_fit->contains(name))) {
        refused.borrow(column);
      }
    }
    if (treatment == GapTreatment::left_out && step.has(LEAKLAB_ABILITY_PROMISES)) {
      refused.borrow(all.secret.view());
    }
    usable.leave_out_gaps(refused, gaps());
    if (choosy.empty() && !usable.all()) {
      choosy = treatment == GapTreatment::left_out
                   ? "mechanism \"" + use.name + "\" takes only complete rows"
                   : "the saved fit knows no such gaps";
    }
  }
  if (usable.all() && passed.empty()) return nullptr;
  std::vector<std::size_t> rows = usable.rows();
  if (!usable.all()) {
    const std::string loss =
        fmt::format(R"({}: {}; leave such a column out of its "columns", or make it categorical )"
                    R"(in "types" and set ‹missing = "keep"›)",
                    choosy, usable.loss());
    need(!rows.empty(), loss);
    context.warn(loss);
  }
  std::unique_ptr<LoadedSource> narrowed(new LoadedSource(*this, std::move(rows), passed));
  narrowed->describe_secret(context);
  return narrowed;
}

}  // namespace leaklab::host
