#include "columns/gaps.hpp"
#include "estimate/estimate.hpp"
#include "tables/read_table.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

using Names = std::vector<std::string>;

// The columns of one estimate, with marks for their gaps.
struct Sides {
  Frame a;
  Frame b;
  Frame given;
};

Sides read_sides(const EstimateRequest& request, bool counts_gaps, const Bench& bench) {
  need(!request.b.empty() && (!request.a.empty() || request.each),
       "‹a› and ‹b› each need a column, or a list of them");
  tables::TableOptions options = tables::table_options_from(Value::table(request.reading));
  options.roles = {request.b, request.given, request.a};
  options.others = request.a.empty();
  options.missing = tables::Missing::pass;
  options.counts_gaps = counts_gaps;
  bench.begin("reading the table");
  Context context = bench.context("");
  std::vector<Frame> roles = tables::read_roles(
      tables::data_named(request.data.name(), bench.host.raw()), options, context);
  Sides sides{std::move(roles[options.others ? 3 : 2]), std::move(roles[0]), std::move(roles[1])};
  need(sides.a.columns() > 0, request.data.name() + " has no other column to rank");
  for (const std::string& name : sides.given.view().names()) {
    need(!sides.a.view().find(name) && !sides.b.view().find(name),
         "\"{}\" is both given and asked about", name);
  }
  for (Frame* side : {&sides.a, &sides.b, &sides.given}) columns::mark_gaps(*side);
  return sides;
}

// One estimate, on the rows that have its own columns.
class Asker {
 public:
  Asker(const EstimateRequest& question, bool counts_gaps, const Bench& bench)
      : question_(question), bench_(bench), counts_gaps_(counts_gaps) {
    Context context = bench.context("");
    takes_gaps_ =
        create<Estimator>(question.estimator, question.settings, context).gap_treatment(context) !=
        GapTreatment::left_out;
  }

  // Fills in `found` even if it throws Skipped.
  void ask(FrameView a, const Sides& sides, std::size_t threads, Answer& found) const {
    found.a = columns::without_marks(a).view().names();
    columns::UsableRows usable(a.rows());
    for (const FrameView side : {a, sides.b.view(), sides.given.view()}) {
      if (counts_gaps_ && takes_gaps_) break;
      usable.leave_out_gaps(side, counts_gaps_ ? columns::Gaps::marked : columns::Gaps::all);
    }
    const std::vector<std::size_t> rows = usable.rows();
    found.rows = rows.size();
    const std::string loss =
        usable.all()
            ? ""
            : usable.loss() + (counts_gaps_ ? "; this estimator takes only complete rows: "
                                              "choose another, or leave such a column out"
                                            : R"(; ‹missing = "keep"› counts a gap as a value)");
    if (rows.empty() && question_.each) throw Skipped(loss);
    need(!rows.empty(), "{}: {}", question_.data.name(), loss);
    const auto used = [&](FrameView side) {
      return usable.all() ? side_by_side(side, {}) : columns::table_of_rows(side, rows);
    };
    try {
      const Names names = found.a;
      found = answer(question_, used(a), used(sides.b), used(sides.given), bench_.host, threads,
                     bench_.monitor);
      found.a = names;
      found.rows = rows.size();
    } catch (const Skipped& reason) {
      if (usable.all()) throw;
      throw Skipped(reason.what() + ("; " + loss));
    }
    // A ranking shows the rows of each column, so only a grave loss needs words there.
    if (!usable.all() && (!question_.each || 2 * rows.size() < a.rows())) {
      found.warnings.insert(found.warnings.begin(), loss);
    }
  }

 private:
  const EstimateRequest& question_;
  const Bench& bench_;
  bool counts_gaps_;
  bool takes_gaps_ = false;
};

// With `each`, a warning is given once, after the names of the columns that drew it.
void warn_of(const Estimates& all, const Context& context) {
  constexpr std::size_t most_named = 3;
  std::map<std::string, Names> columns;
  for (const Answer& found : all.findings) {
    for (const std::string& warning : found.warnings) columns[warning].push_back(found.a.front());
  }
  for (const Answer& found : all.findings) {
    for (const std::string& warning : found.warnings) {
      const Names names = std::exchange(columns[warning], {});
      if (names.empty()) continue;
      context.warn(all.request.each ? first_few(names, most_named) + ": " + warning : warning);
    }
  }
}

}  // namespace

Estimates estimate(const EstimateRequest& request, const Bench& bench) {
  need(request.permutations <= 1'000'000, "‹permutations› may be at most 1000000");
  need(request.unit == "nats" || request.unit == "bits", "‹unit› must be nats or bits");
  const Plugin& plugin = bench.host.catalog().get(Kind::estimator, request.estimator);
  EstimateRequest question = request;
  question.settings = settings_from(request.overrides, plugin, request.settings);
  const Value reading = Value::table(request.reading);
  const bool counts_gaps = tables::table_options_from(reading).missing == tables::Missing::keep;
  const Sides sides = read_sides(request, counts_gaps, bench);
  const Asker asker(question, counts_gaps, bench);
  Estimates all{request, 0, {}, bench.recorder.warnings};
  all.request.b = columns::without_marks(sides.b).view().names();
  all.request.given = columns::without_marks(sides.given).view().names();
  std::vector<Answer>& findings = all.findings;
  findings.resize(request.each ? columns::without_marks(sides.a).columns() : 1);

  const std::size_t steps =
      findings.size() * (request.permutations + (request.permutations > 0 ? 2 : 1));
  steps > 1 ? bench.begin("estimates", steps) : bench.begin("estimating");
  const std::size_t threads = std::max<std::size_t>(1, bench.threads / findings.size());
  parallel_for(findings.size(), bench.threads, [&](std::size_t i) {
    try {
      const Frame a = request.each ? columns::with_its_mark(sides.a, i) : side_by_side(sides.a, {});
      asker.ask(a, sides, threads, findings[i]);
    } catch (const Skipped& reason) {
      if (!request.each) throw;
      findings[i].refusal = reason.what();
      bench.monitor->advance(steps / findings.size());
    }
    Estimate& figure = findings[i].estimate;
    for (double* nats : {&figure.value, &figure.low, &figure.high}) *nats *= per_nat(request.unit);
  });
  std::ranges::stable_sort(findings, std::greater{}, [](const Answer& one) {
    return one.refusal.empty() ? one.estimate.value : -HUGE_VAL;
  });
  all.rows = std::ranges::max(findings, {}, &Answer::rows).rows;
  warn_of(all, bench.context(""));
  return all;
}

}  // namespace leaklab::host
