#include "runner/cell_runner.hpp"

#include "evidence/words.hpp"
#include "loader/schema.hpp"
#include "results/results.hpp"
#include "stages/certifying.hpp"
#include "stages/checks.hpp"
#include "stages/dependent_rows.hpp"
#include "stages/shown_cell.hpp"
#include "stages/subject.hpp"
#include "text/nearest.hpp"
#include "truth/truth.hpp"

namespace leaklab::host {
namespace {

std::pair<Status, std::string> describe(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const Skipped& skipped) {
    return {Status::skipped, skipped.what()};
  } catch (const std::bad_alloc&) {
    return {Status::failed, "out of memory"};
  } catch (const std::exception& failure) {
    return {Status::failed, failure.what()};
  }
}

// Only bad input stops a run before it starts; anything else is left for the cells to report.
void refuse_bad_input(const std::exception_ptr& error, const Entry& entry) {
  try {
    if (error) std::rethrow_exception(error);
  } catch (const BadInput& bad) {
    throw BadInput(entry.where + ": " + kind_name(entry.kind) + " \"" + entry.label +
                   "\": " + bad.what());
  } catch (const std::exception&) {
    return;
  }
}

Row in_unit(Metric metric, const std::string& unit) {
  if (metric.interval > Interval::bound) metric.interval = Interval::none;
  if (metric.unit != "nats") return {std::move(metric)};
  for (double* number : {&metric.value, &metric.low, &metric.high, &metric.truth}) {
    *number *= per_nat(unit);
  }
  metric.unit = unit;
  return {std::move(metric)};
}

double confidence_of(const Entry& method, PluginHost& host) {
  const Use& use = method.steps.front();
  return confidence_setting(host.catalog().get(method.kind, use.name), use.settings)
      .value_or(usual_confidence);
}

// The setting and the verdict also join the mechanism's parameters, where `export` has them.
void record_tuning(const Fitted& fitted, const Entry& entry, double per_nat, CellResult& cell) {
  if (!fitted.outcome) return;
  Tuned& outcome = cell.tuned.emplace(*fitted.outcome);
  scale_leakage(outcome, per_nat);
  Setup mechanism = *cell.mechanism;
  // As the spec has it, and not as it comes back from nats.
  const char* key = outcome.budget.on == Budget::On::leakage ? "max_leakage" : "max_distortion";
  outcome.budget.limit = as_number(field(mechanism.parameters, key)).value_or(outcome.budget.limit);
  if (const auto& tuned = fitted.tuned) {
    const bool information = entry.tuning->parameter.has(LEAKLAB_PARAMETER_INFORMATION);
    mechanism.parameters.emplace_back(entry.tuning->column,
                                      to_display(information ? tuned->real() * per_nat : *tuned));
  }
  mechanism.parameters.emplace_back("budget", name_of(outcome.verdict));
  cell.mechanism = std::make_shared<const Setup>(std::move(mechanism));
}

}  // namespace

struct CellRunner::Group {
  std::size_t index = 0;
  std::size_t samples = 0;
  std::string key;
  std::string unit;
  Trace trace;
  std::unique_ptr<LoadedSource> narrowed;
  const LoadedSource* source = nullptr;
  Fitted fitted;
  Frame release;
  Subject subject;
  Truth truth;
  double seconds = 0;
  std::optional<Rows> rows;

  SideKnowledge side_knowledge(const Entry& method, Catalog& catalog) const {
    if (!rows) return {};
    return side_knowledge_for(method.steps.front(), method.kind, *rows, fitted.judged.data.rows(),
                              catalog);
  }

  Cell view(FrameView shown) const {
    const Sample& judged = fitted.judged;
    return {judged.secret, judged.data, shown, judged.target, source->handle(), fitted.mechanism};
  }
};

CellRunner::CellRunner(PluginHost& host, Monitor& monitor) : host_(host), monitor_(monitor) {}

CellRunner::~CellRunner() = default;

template <class Work>
CellRunner::Trace CellRunner::traced(const Work& work) {
  Trace trace{monitor_.recorder()};
  try {
    work(Bench{host_, trace.reports, threads_, &monitor_});
  } catch (const std::exception&) {
    trace.error = std::current_exception();
  }
  trace.requests = host_.take_requests();
  return trace;
}

void CellRunner::forget() {
  source_identity_.reset();
  group_.reset();
  source_.reset();
}

void CellRunner::load_source(const Entry& entry) {
  if (source_identity_ == entry.identity) return;
  forget();
  source_identity_ = entry.identity;
  source_trace_ =
      traced([&](const Bench& bench) { source_ = std::make_unique<LoadedSource>(entry, bench); });
}

void CellRunner::load_group(const CellTask& task) {
  load_source(task.source);
  if (group_ && group_->index == task.group) return;
  group_.reset();
  group_ = std::make_unique<Group>();
  Group& group = *group_;
  group.index = task.group;
  group.samples = task.samples;
  group.unit = task.unit;
  const double started = host_.seconds();
  group.trace = traced([&](const Bench& bench) {
    if (source_trace_.error) std::rethrow_exception(source_trace_.error);
    group.narrowed = source_->for_mechanism(task.mechanism, bench);
    LoadedSource& source = group.narrowed ? *group.narrowed : *source_;
    group.source = &source;
    const Rows& rows = group.rows.emplace(source, task.samples, task.seed, task.repeat);
    // A small sample is quicker to copy.
    const std::size_t held = source.population() == nullptr ? 0 : source.population()->data.rows();
    if (held > 0 && 8 * rows.count() > held && source.arrangement() != rows.key()) {
      source.arrange(rows.key(), rows.order(held));
    }
    group.samples = rows.count();
    group.key = rows.key() + "|" + task.mechanism.identity;
    group.fitted = fit_mechanism(task.mechanism, rows, bench, {.unit = task.unit});
    if (!group.fitted.refusal.empty()) throw Skipped(group.fitted.refusal);
    group.subject = source.subject(group.fitted.judged.secret);

    Context context = bench.context(group.key + "|apply");
    const Frame& data = group.fitted.judged.data;
    if (data.rows() < rows.count()) {
      context.note("judged on the " + std::to_string(data.rows()) +
                   " rows that the fit did not see");
    }
    group.release = task.mechanism.steps.empty()
                        ? side_by_side(data, {})
                        : checked_release(group.fitted.mechanism, data, context);
    if (!task.mechanism.steps.empty()) warn_of_release_unit(source, context);
    warn_of_exact_secret(rows, group.release, task.unit, bench);
    if (!source.include_target()) group.truth = truth_of(group.view(group.release), context);
  });
  group.seconds = host_.seconds() - started;
}

// Adds the rows and curves of one call of a method, with the messages of all stages before it.
void CellRunner::finish(Trace trace, std::vector<Metric> metrics, double seconds,
                        Computed& computed) {
  std::vector<std::string> messages;
  Status status = Status::ok;
  if (trace.error) std::tie(status, messages.emplace_back()) = describe(trace.error);
  for (const Trace* stage : {&source_trace_, &group_->trace, &trace}) {
    requests_.insert(stage->requests.begin(), stage->requests.end());
    for (const std::string& warning : stage->reports.warnings) {
      messages.push_back("warning: " + warning);
      const bool own = stage == &trace;
      computed.warnings.push_back((own ? computed.cell.method->label + ": " : "") + warning);
    }
    messages.insert(messages.end(), stage->reports.notes.begin(), stage->reports.notes.end());
  }
  for (Metric& metric : metrics) {
    Row row = in_unit(std::move(metric), group_->unit);
    row.seconds = seconds;
    row.status = status;
    row.message = joined(messages, "; ");
    if (status == Status::ok && std::isnan(row.value)) {
      row.status = Status::skipped;
      row.message.insert(0, row.message.empty() ? "not defined here" : "not defined here; ");
    }
    add_evidence(row, group_->subject, trace.confidence);
    computed.cell.rows.push_back(std::move(row));
  }
  auto& curves = computed.cell.curves;
  curves.insert(curves.end(), trace.reports.curves.begin(), trace.reports.curves.end());
}

void CellRunner::estimate(const CellTask& task, Quantity quantity, Computed& computed) {
  const bool leakage = quantity == Quantity::leakage;
  Metric metric{.name = leakage ? "leakage" : "utility", .unit = "nats"};
  metric.truth = leakage ? group_->truth.leakage : group_->truth.utility;
  double seconds = 0;
  Trace trace = traced([&](const Bench& bench) {
    if (group_->trace.error) std::rethrow_exception(group_->trace.error);
    Context context = bench.context(group_->key + "|" + task.method.identity + "|" + metric.name);
    const auto estimator = make<Estimator>(task.method.steps.front(), context);
    const ShownCell shown(group_->view(group_->release), group_->fitted.judged.blocks,
                          *group_->source, estimator,
                          leakage ? ShownCell::Purpose::leakage : ShownCell::Purpose::utility,
                          context, group_->side_knowledge(task.method, host_.catalog()));
    const Cell& cell = shown.cell();
    check_finite_information(cell.subject(quantity), cell.release);
    const double started = host_.seconds();
    const Estimate found = shown.estimate(estimator, quantity, context);
    seconds = host_.seconds() - started;
    withhold_unearned_certificate(task.mechanism, *group_->source, group_->fitted,
                                  shown.covers_the_file(), bench);
    for (Metric& extra : bench.recorder.metrics) shown.describe(extra);
    metric = {metric.name, found.value,    "nats",       found.low,
              found.high,  found.interval, metric.truth, found.evidence};
    const bool is_bound =
        found.interval == Interval::bound || found.evidence.kind >= Evidence::Kind::upper_bound;
    if (leakage && is_bound && !task.mechanism.steps.empty() && !shown.covers_the_file()) {
      metric.evidence.kind = Evidence::Kind::estimate;
      context.warn(
          R"(a release would show the dropped rows too, so this bounds nothing; set ‹missing = "keep"› or "drop")");
    }
  });
  trace.confidence = confidence_of(task.method, host_);
  for (Curve& curve : trace.reports.curves) curve.name = metric.name + "." + curve.name;
  std::vector<Metric> metrics{metric};
  for (Metric extra : trace.error ? std::vector<Metric>{} : trace.reports.metrics) {
    extra.name = metric.name + "." + extra.name;
    metrics.push_back(std::move(extra));
  }
  finish(std::move(trace), std::move(metrics), seconds, computed);
}

void CellRunner::measure(const CellTask& task, Computed& computed) {
  const Use& use = task.method.steps.front();
  const double started = host_.seconds();
  Trace trace = traced([&](const Bench& bench) {
    if (group_->trace.error) std::rethrow_exception(group_->trace.error);
    Context context = bench.context(group_->key + "|" + task.method.identity);
    const Fitted& fitted = group_->fitted;
    const Frame file = published(fitted.mechanism, fitted.judged.data, group_->release, context);
    const auto measure = make<Measure>(use, context);
    const ShownCell shown(group_->view(file), fitted.judged.blocks, *group_->source, measure,
                          ShownCell::Purpose::measure, context,
                          group_->side_knowledge(task.method, host_.catalog()));
    shown.measure(measure, context);
    for (Metric& metric : bench.recorder.metrics) shown.describe(metric);
    if (bench.recorder.metrics.empty()) throw Skipped("the measure gave no number");
  });
  trace.confidence = confidence_of(task.method, host_);
  std::vector<Metric> metrics = trace.reports.metrics;
  if (trace.error) metrics.assign(1, Metric{.name = use.name});
  finish(std::move(trace), std::move(metrics), host_.seconds() - started, computed);
}

Computed CellRunner::run(const CellTask& task) {
  threads_ = task.threads;
  // Loading a library is no part of a cell's seconds.
  for (const Entry* entry : {&task.source, &task.mechanism, &task.method}) {
    for (const Use& use : entry->steps) host_.catalog().get(entry->kind, use.name);
  }
  load_group(task);
  monitor_.begin("");
  requests_.clear();
  Computed computed{blank_cell(task), {}};
  CellResult& result = computed.cell;
  result.samples = group_->samples;
  record_tuning(group_->fitted, task.mechanism, per_nat(task.unit), result);

  if (task.method.kind == Kind::measure) {
    measure(task, computed);
  } else {
    estimate(task, Quantity::leakage, computed);
    if (!task.mechanism.steps.empty()) estimate(task, Quantity::utility, computed);
  }
  // What the fit reported goes with every cell of the group, so each stands on its own.
  Trace fit{{.curves = group_->trace.reports.curves}};
  std::vector<Metric> metrics = group_->trace.reports.metrics;
  for (Curve& curve : fit.reports.curves) curve.name = "fit." + curve.name;
  for (Metric& metric : metrics) metric.name = "fit." + metric.name;
  finish(std::move(fit), std::move(metrics), group_->seconds, computed);

  for (const auto& [kind, name] : requests_) {
    result.plugins +=
        " " + kind_name(kind) + "/" + name + "=" + host_.catalog().fingerprint(kind, name);
  }
  const auto is_script = [&](const auto& request) {
    const Plugin* plugin = host_.catalog().find(request.first, request.second);
    return plugin != nullptr && plugin->file.extension() != ".so";
  };
  if (const auto& others = host_.other_sources();
      !others.empty() && std::ranges::any_of(requests_, is_script)) {
    for (const auto& [file, hash] : others) result.plugins += " " + source_entry(file, hash);
  }
  return computed;
}

Checked CellRunner::check(const CheckTask& task) {
  constexpr std::size_t probe_rows = 200;
  threads_ = task.threads;
  Checked checked{std::vector(task.entries.size(), true)};
  Sample probe;
  if (task.source) {
    load_source(*task.source);
    group_.reset();  // it borrows rows that may now be put in another order
    const Trace drawing = traced([&](const Bench& bench) {
      if (source_trace_.error) std::rethrow_exception(source_trace_.error);
      source_->rows_for(task.most_samples);
      Context context = bench.context("probe");
      if (source_->population() == nullptr) probe = source_->draw(probe_rows, context);
    });
    refuse_bad_input(drawing.error, *task.source);
    if (drawing.error) return checked;
    checked.drawn_columns = probe.secret.columns() + probe.data.columns() + probe.target.columns();
  }
  for (std::size_t i = 0; i < task.entries.size(); ++i) {
    const Entry& entry = task.entries[i];
    const Trace making = traced([&](const Bench& bench) {
      Context context = bench.context("probe");
      if (entry.kind == Kind::estimator) make<Estimator>(entry.steps.front(), context);
      if (entry.kind == Kind::measure) make<Measure>(entry.steps.front(), context);
      if (entry.kind != Kind::mechanism) return;
      const auto narrowed = source_->for_mechanism(entry, bench);
      const LoadedSource& source = narrowed ? *narrowed : *source_;
      source.rows_for(task.most_samples);
      const Sample& sample = source.population() == nullptr ? probe : *source.population();
      const Mechanism mechanism = assemble(entry, source, sample.target, {}, context);
      checked.learns[i] = entry.tuning || mechanism.has(LEAKLAB_ABILITY_FIT);
      mechanism.prepare(sample.data, context);
    });
    refuse_bad_input(making.error, entry);
  }
  return checked;
}

}  // namespace leaklab::host
