#include "stages/shown_cell.hpp"

#include <map>

#include "certificate/known.hpp"
#include "stages/dependent_rows.hpp"
#include "stages/subject.hpp"
#include "text/nearest.hpp"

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

ShownCell::ShownCell(const Cell& whole, Blocks blocks, const LoadedSource& source,
                     const Object& method, Purpose purpose, Context& context,
                     const SideKnowledge& side)
    : source_(source), cell_(whole), blocks_(std::move(blocks)) {
  const bool of_measure = purpose == Purpose::measure;
  if (side.known.columns() > 0 && purpose != Purpose::utility) {
    const CoarseKnowledge coarse = of_measure ? CoarseKnowledge{} : coarsened(side.known);
    known_ = of_measure ? joined(columns::without_marks(side.known).view().names()) : coarse.words;
    Frame& target = frames_.emplace_back(side_by_side(whole.target, {}));
    certificate::add_known(target.builder(), of_measure ? side.known : coarse.columns);
    cell_.target = target;
  }
  if (source.has_gaps()) leave_out_gaps(method, purpose, context);
  if (!side.whole_units || source.unit() == Evidence::Unit::row || purpose == Purpose::utility) {
    return;
  }
  // Where each group has one of these rows, a row is a person.
  if (blocks_.empty()) return;
  const auto form = of_measure ? UnitCell::Form::summarised : UnitCell::Form::side_by_side;
  const UnitCell& units = units_.emplace(cell_, blocks_, source, form, context);
  cell_ = units.cell();
  blocks_ = units.blocks();
}

void ShownCell::leave_out_gaps(const Object& method, Purpose purpose, Context& context) {
  const LoadedSource& source = source_;
  const Cell whole = cell_;
  const bool takes_gaps = method.gap_treatment(context) != GapTreatment::left_out;
  const bool own_rows = !source.counts_gaps() && purpose != Purpose::measure;
  columns::UsableRows usable(whole.data.rows());
  if (!takes_gaps || (own_rows && purpose != Purpose::budget)) {
    usable.leave_out_gaps(whole.data, source.gaps());
  }
  covers_the_file_ = usable.all() && (purpose == Purpose::budget ||
                                      better_known_parts(whole.secret, source).empty());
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
    blocks_ = blocks_.of_rows(rows);
  }
  std::map<const double*, ColumnView> taken;  // with no mechanism, the release is the data
  const auto rows_of = [&](FrameView frame) -> FrameView {
    Frame part;
    for (std::size_t i = 0; i < frame.columns(); ++i) {
      auto found = taken.find(frame[i].raw().values);
      if (found == taken.end()) {
        const Frame& copy = frames_.emplace_back(take_rows(frame.slice_columns(i, 1), rows));
        found = taken.emplace(frame[i].raw().values, copy[0]).first;
      }
      part.borrow(found->second);
    }
    return frames_.emplace_back(std::move(part));
  };
  const bool reads_marks = whole.mechanism.gap_treatment(context) == GapTreatment::marked;
  for (FrameView* frame : {&cell_.secret, &cell_.data, &cell_.release, &cell_.target}) {
    if (!usable.all()) *frame = rows_of(*frame);
    if (reads_marks && (frame == &cell_.data || frame == &cell_.release)) continue;
    *frame = frames_.emplace_back(columns::without_idle_marks(*frame));
  }
  cell_.source = source.handle(takes_gaps);
}

Estimate ShownCell::estimate(const Estimator& estimator, Quantity quantity,
                             Context& context) const {
  context.set_blocks(blocks_);
  const auto on = [&](std::span<const std::size_t> rows, Context& own) {
    if (rows.empty()) return estimator.estimate(cell_, quantity, own);
    const std::array frames{take_rows(cell_.secret, rows), take_rows(cell_.data, rows),
                            take_rows(cell_.release, rows), take_rows(cell_.target, rows)};
    return estimator.estimate(
        {frames[0], frames[1], frames[2], frames[3], cell_.source, cell_.mechanism}, quantity, own);
  };
  Estimate found = estimate_in_blocks(
      estimator, side_by_side(cell_.subject(quantity), cell_.release), on, context);
  if (units_) found.evidence.unit = source_.unit();
  return found;
}

void ShownCell::describe(Metric& metric) const {
  Evidence& evidence = metric.evidence;
  if (units_) evidence.unit = source_.unit();
  const auto is = [&](const std::string& name) {
    return metric.name == name || metric.name.starts_with(name + ".");
  };
  if (!known_.empty() && (is("known") || is("with_known") || is("added"))) {
    const char* relation = is("known") ? ", from no more than " : ", given ";
    evidence.about = source_.subject(cell_.secret).about + relation + known_;
  }
  if (source_.population() == nullptr) return;
  const FrameView secret = source_.population()->secret;
  for (std::size_t i = 0; i < secret.columns(); ++i) {
    const std::string name = secret[i].name();
    if (metric.name == "secret." + name || metric.name.starts_with("class." + name + "=")) {
      evidence.about = subject_of_table(secret.slice_columns(i, 1), source_.exact_secret()).about;
    }
  }
}

void ShownCell::measure(const Measure& measure, Context& context) const {
  context.set_blocks(blocks_);
  measure_in_blocks(measure, cell_, context);
}

std::vector<Frame> better_known_parts(FrameView secret, const LoadedSource& source) {
  const std::size_t count = columns::without_marks(secret).columns();
  if (!source.has_gaps() || source.counts_gaps() || count < 2) return {};
  std::vector<std::vector<bool>> gaps;
  gaps.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    gaps.push_back(columns::gap_rows(columns::with_its_mark(secret, i)));
  std::set<std::set<std::string>> parts;
  for (const std::vector<bool>& own : gaps) {
    std::set<std::string> known_there;
    for (std::size_t i = 0; i < count; ++i) {
      if (std::equal(own.begin(), own.end(), gaps[i].begin(), std::greater_equal()))
        known_there.insert(secret[i].name());
    }
    if (known_there.size() < count) parts.insert(std::move(known_there));
  }
  std::vector<Frame> frames;
  for (const std::set<std::string>& names : parts) {
    Frame& part = frames.emplace_back();
    for (const ColumnView column : secret) {
      if (names.contains(columns::marked_name(column))) part.borrow(column);
    }
  }
  return frames;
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
