#include "estimate/asker.hpp"

#include <leaklab/parallel.hpp>

#include "estimate/lags.hpp"
#include "evidence/evidence.hpp"
#include "tables/read_table.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

std::vector<std::string> plain_names(FrameView side) {
  return columns::without_marks(side).view().names();
}

}  // namespace

Frame together(FrameView left, FrameView right) {
  Frame both;
  for (const bool marks : {false, true}) {
    for (const ColumnView column : side_by_side(left, right)) {
      if (column.marks_gaps() == marks) both.borrow(column);
    }
  }
  return both;
}

Asker::Asker(const EstimateRequest& request, const Bench& bench)
    : question_(request), bench_(bench) {
  const Plugin& plugin = bench.host.catalog().get(Kind::estimator, request.estimator);
  question_.settings = settings_from(request.overrides, plugin, request.settings);
  counts_gaps_ =
      tables::table_options_from(Value::table(request.reading)).missing == tables::Missing::keep;
  read(request);
  Context context = bench.context("");
  const auto estimator = create<Estimator>(question_.estimator, question_.settings, context);
  takes_gaps_ = estimator.gap_treatment(context) != GapTreatment::left_out;
}

Asker::Asker(const Asker& unshifted, std::int64_t lag)
    : question_(unshifted.question_),
      bench_(unshifted.bench_),
      counts_gaps_(unshifted.counts_gaps_),
      takes_gaps_(unshifted.takes_gaps_),
      layout_(unshifted.layout_),
      table_{side_by_side(unshifted.table_.a, {}), side_by_side(unshifted.table_.b, {}),
             side_by_side(unshifted.table_.given, {})},
      given_names_(unshifted.given_names_) {
  question_.lag = lag;
  shift();
}

void Asker::read(const EstimateRequest& request) {
  tables::TableOptions options = tables::table_options_from(Value::table(request.reading));
  options.roles = {request.b, request.given, {}, request.a};
  if (!request.group.empty()) options.roles[2] = {request.group};
  options.others = request.a.empty();
  options.missing = tables::Missing::pass;
  options.counts_gaps = counts_gaps_;
  options.in_time = request.in_time();
  bench_.begin("reading the table");
  Context context = bench_.context("");
  std::vector<Frame> roles = tables::read_roles(
      tables::data_named(request.data.name(), bench_.host.raw()), options, context);
  table_ = {std::move(roles[options.others ? 4 : 3]), std::move(roles[0]), std::move(roles[1])};
  need(table_.a.columns() > 0, request.data.name() + " has no other column to ask about");
  given_names_ = table_.given.view().names();
  for (const std::string& name : given_names_) {
    need(!table_.a.view().find(name) && !table_.b.view().find(name),
         "\"{}\" is both given and asked about", name);
  }
  for (const ColumnView column : request.history > 0 ? table_.b.view() : FrameView()) {
    need(!table_.a.view().find(column.name()), "\"{}\" is both in ‹from› and in ‹to›",
         column.name());
  }
  layout_ = dependent::layout_of(roles[2], request.in_time(), table_.a.rows());
  if (request.lags.empty()) shift();
}

void Asker::shift() {
  line_up(question_, table_, layout_);
  for (Frame* side : {&table_.a, &table_.b, &table_.given}) columns::mark_gaps(*side);
}

// Sets the rows of `found` even if it throws Skipped.
void Asker::ask(const Sides& sides, std::size_t threads, Answer& found) const {
  columns::UsableRows usable(sides.a.rows());
  for (const Frame* side : {&sides.a, &sides.b, &sides.given}) {
    if (counts_gaps_ && takes_gaps_) break;
    usable.leave_out_gaps(*side, counts_gaps_ ? columns::Gaps::marked : columns::Gaps::all);
  }
  const std::vector<std::size_t> rows = usable.all() ? std::vector<std::size_t>() : usable.rows();
  const std::size_t count = found.rows = usable.all() ? sides.a.rows() : rows.size();
  const char* remedy =
      counts_gaps_
          ? "; this estimator takes only complete rows: choose another, or leave such a column out"
          : R"(; ‹missing = "keep"› counts a gap as a value)";
  const std::string loss = usable.all() ? "" : usable.loss() + remedy;
  if (count == 0 && question_.asks_many()) throw Skipped(loss);
  need(count > 0, "{}: {}", question_.data.name(), loss);
  const auto used = [&](FrameView side) {
    return usable.all() ? side_by_side(side, {}) : columns::table_of_rows(side, rows);
  };
  try {
    found = answer(question_, used(sides.a), used(sides.b), used(sides.given), bench_.host, threads,
                   bench_.monitor, usable.all() ? layout_ : layout_.of_rows(rows));
  } catch (const Skipped& reason) {
    if (usable.all()) throw;
    throw Skipped(reason.what() + ("; " + loss));
  }
  found.rows = count;
  // A table of many shows the rows of each, so only a grave loss needs words there.
  if (!usable.all() && (!question_.asks_many() || 2 * count < sides.a.rows())) {
    found.warnings.insert(found.warnings.begin(), loss);
  }
}

std::vector<Answer> Asker::ask(std::size_t count,
                               const std::function<Sides(std::size_t)>& sides) const {
  std::vector<Answer> answers(count);
  const std::size_t threads = std::max<std::size_t>(1, bench_.threads / count);
  parallel_for(count, bench_.threads, [&](std::size_t i) {
    const Sides own = sides(i);
    Answer& found = answers[i];
    try {
      ask(own, threads, found);
    } catch (const Skipped& reason) {
      if (!question_.asks_many()) throw;
      found.refusal = reason.what();
      bench_.monitor->advance(steps());
    }
    found.lag = question_.lag;
    found.a = plain_names(own.a);
    found.b = plain_names(own.b);
    found.given = question_.history > 0 ? given_names_ : plain_names(own.given);
    Estimate& figure = found.estimate;
    for (double* nats : {&figure.value, &figure.low, &figure.high, &figure.room_for_bias})
      *nats *= per_nat(question_.unit);
  });
  if (question_.asks_many()) adjust_p_values(answers);
  return answers;
}

}  // namespace leaklab::host
