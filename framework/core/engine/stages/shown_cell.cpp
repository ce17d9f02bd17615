#include "stages/shown_cell.hpp"

#include <map>

namespace leaklab::host {
namespace {

double stand_in_of(const ColumnView& published, FrameView data) {
  const auto place = data.find(published.name());
  if (published.categorical() || !place || data[*place].categorical()) return 0;
  const std::vector<bool> gaps = columns::marked_rows(data, published.name());
  const auto first =
      static_cast<std::size_t>(std::find(gaps.begin(), gaps.end(), true) - gaps.begin());
  return first < gaps.size() ? data[*place][first] : columns::stand_in(data[*place].values());
}

}  // namespace

ShownCell::ShownCell(const Cell& whole, const LoadedSource& source, const Object& method,
                     Purpose purpose, Context& context)
    : cell_(whole) {
  if (!source.has_gaps()) return;
  const bool takes_gaps = method.gap_treatment(context) != GapTreatment::left_out;
  const bool own_rows = !source.counts_gaps() && purpose != Purpose::measure;
  columns::UsableRows usable(whole.data.rows());
  if (!takes_gaps || (own_rows && purpose != Purpose::budget)) {
    usable.leave_out_gaps(whole.data, source.gaps());
  }
  covers_the_file_ = usable.all();
  if (!takes_gaps || (own_rows && purpose != Purpose::utility)) {
    usable.leave_out_gaps(whole.secret, source.gaps());
  }
  if (!takes_gaps) usable.leave_out_gaps(whole.target, source.gaps());

  const std::vector<std::size_t> rows = usable.rows();
  if (!usable.all()) {
    const std::string loss =
        usable.loss() + (takes_gaps
                             ? R"(; ‹missing = "keep"› counts gaps, which can leak too)"
                             : R"(; this method takes only complete rows, so leave such a )"
                               R"(column out, or make it categorical and set ‹missing = "keep"›)");
    if (rows.empty()) throw Skipped(loss);
    context.warn(loss);
  }
  const bool reads_marks = whole.mechanism.gap_treatment(context) == GapTreatment::marked;
  for (FrameView* frame : {&cell_.secret, &cell_.data, &cell_.release, &cell_.target}) {
    if (!usable.all()) *frame = frames_.emplace_back(take_rows(*frame, rows));
    if (reads_marks && (frame == &cell_.data || frame == &cell_.release)) continue;
    *frame = frames_.emplace_back(columns::without_idle_marks(*frame));
  }
  cell_.source = source.handle(takes_gaps);
}

Frame with_settled_gaps(FrameView published, FrameView data) {
  std::map<std::string, std::vector<bool>> gaps;
  for (std::size_t i = 0; i < published.columns(); ++i) {
    if (!published[i].marks_gaps()) continue;
    gaps[columns::marked_name(published[i])] = columns::gap_rows(published.slice_columns(i, 1));
  }
  Frame settled;
  Frame marks;
  for (const ColumnView column : columns::without_marks(published)) {
    const auto found = gaps.find(column.name());
    if (found == gaps.end()) {
      settled.borrow(column);
      continue;
    }
    const double stand_in = stand_in_of(column, data);
    const auto values = settled.builder().add_like(column, published.rows());
    for (std::size_t row = 0; row < values.size(); ++row) {
      values[row] = found->second[row] ? stand_in : column[row];
    }
    columns::add_mark(marks, column.name(), found->second);
  }
  settled.builder().copy(marks.view());
  return settled;
}

}  // namespace leaklab::host
