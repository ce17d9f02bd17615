#include "information/method.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "tally/blocks.hpp"
#include "tally/pointwise.hpp"

namespace leaklab::information {
namespace {

// The parts of a finding that travel as metrics.
constexpr std::array<std::pair<const char*, double Finding::*>, 4> kFigures{
    {{"correction", &Finding::correction},
     {"noise", &Finding::noise},
     {"least error", &Finding::least_error},
     {"shortfall", &Finding::shortfall}}};

}  // namespace

void Options::declare(Parameters& parameters, const std::string& rows_remark) {
  parameters
      .add(
          "preprocess", basic.preprocess,
          "With rank, only the order of each column's values counts; otherwise their size does too")
      .one_of({"standard", "rank", "none"});
  parameters.add("interval", basic.interval, "Give a 95% interval that allows for bias");
  parameters
      .add("max_rows", max_rows, "Use a random sample of at most this many rows" + rows_remark)
      .at_least(kLeastRows);
  tally::declare_pointwise(parameters, pointwise);
}

Drawn::Drawn(FrameView a, FrameView b, FrameView given, Rows rows, const Options& options,
             const Context& context)
    : rows_(std::move(rows)),
      a_(variables_of(a, rows_, options.basic.preprocess == "rank")),
      b_(variables_of(b, rows_, options.basic.preprocess == "rank")),
      given_(variables_of(given, rows_, options.basic.preprocess == "rank")),
      folds_(rows_.size(), context.blocks().of_rows(rows_)) {
  if (a_.empty() || b_.empty()) {
    throw Skipped("one side is constant in the rows that were drawn; raise max_rows");
  }
  if (folds_.count() < 2) throw Skipped("all rows are in one group, so none can be held out");
}

Estimate Drawn::report(const Finding& finding, const Options& options,
                       const Context& context) const {
  if (!std::isfinite(finding.value())) throw Skipped(finding.method + " found no finite value");
  for (const std::string& warning : finding.warnings) context.warn(warning);
  if (options.pointwise) {
    tally::report_pointwise(finding.terms, rows_, context);
    for (const auto& [name, figure] : kFigures) {
      context.metric({.name = name, .value = finding.*figure, .unit = "nats"});
    }
  }
  double ceiling = HUGE_VAL;
  double most = HUGE_VAL;  // the entropy is an estimate, but the number of classes bounds it
  for (const std::vector<Variable>* side : {&a_, &b_}) {
    const Levels levels = joint_levels(columns_of(*side));
    ceiling = std::min(ceiling, ceiling_of(levels, folds_.blocks()));
    if (singleton_share(levels, folds_.blocks()) == 0)
      most = std::min(most, std::log(real(levels.size())));
  }
  Estimate estimate = estimate_of(finding, folds_.blocks(), ceiling, most);
  if (!options.basic.interval) return {.value = estimate.value, .side = estimate.side};
  if (std::isinf(estimate.high)) {
    context.warn("the interval's upper end is open: the rows are too few to rule out much more");
  }
  return estimate;
}

Rows drawn_rows(std::size_t rows, const Blocks& blocks, std::size_t most, Context& context) {
  Rows order = tally::shuffled_by_block(blocks, rows, context.random());
  if (rows <= most) return order;
  context.note(fmt::format("drew {} of the {} rows; max_rows sets how many", most, rows));
  // Evenly, so that no block is lost.
  for (std::size_t i = 0; i < most; ++i) order[i] = order[i * rows / most];
  order.resize(most);
  return order;
}

Estimate Method::estimate(FrameView a, FrameView b, Context& context) const {
  if (!columns::check_inputs(a, b, {}, context)) return columns::no_information(options_.basic);
  const Drawn drawn = draw(a, b, {}, context);
  Finding found = find(drawn.problem(), context);
  found.drop_if_below(-0.25);
  return finish(found, drawn, context);
}

Drawn Method::draw(FrameView a, FrameView b, FrameView given, Context& context) const {
  need_rows("this estimator", a.rows(), kLeastRows);
  return {a,        b,
          given,    drawn_rows(a.rows(), context.blocks(), options_.max_rows, context),
          options_, context};
}

Estimate Method::finish(const Finding& finding, const Drawn& drawn, const Context& context) const {
  context.note(finding.method);
  return drawn.report(finding, options_, context);
}

void need_rows(std::string_view method, std::size_t rows, std::size_t least) {
  if (rows >= least) return;
  throw Skipped(fmt::format("{} needs at least {} rows here; there are {}", method, least, rows));
}

std::optional<Finding> consult(const std::string& name, Settings settings, const Question& question,
                               Context& context) {
  settings.emplace_back("pointwise", true);
  settings.emplace_back("interval", false);
  Estimator estimator;
  try {
    estimator = create<Estimator>(name, settings, context);
  } catch (const Skipped&) {
    context.note(name + " is not installed, so only the other methods were tried");
    return std::nullopt;
  }
  Recorder reports;
  Context part = context.part(reports, Random(question.seed), context.threads());
  part.set_blocks(question.blocks);
  try {
    estimator.estimate(question.a, question.b, part);
  } catch (const Skipped&) {
    return std::nullopt;
  }
  if (reports.curves.empty()) return std::nullopt;  // a side was constant
  Finding finding{.method = reports.notes.empty() ? name : reports.notes.back(),
                  .terms = tally::pointwise_in(reports.curves.back(), question.a.rows()),
                  .warnings = std::move(reports.warnings)};
  for (const auto& [figure_name, figure] : kFigures) {
    const auto metric = std::ranges::find(reports.metrics, figure_name, &Metric::name);
    if (metric != reports.metrics.end()) finding.*figure = metric->value;
  }
  return finding;
}

std::vector<std::string> narrow_candidates() {
  return {"counts",  "copula", "ksg",  "classifier", "regression",
          "mixture", "parts",  "flow", "critic"};
}

std::optional<Finding> consult_auto(const std::vector<std::string>& candidates, FrameView a,
                                    FrameView b, const Blocks& blocks, Context& context) {
  std::optional<Finding> finding = consult(
      "auto", {{"candidates", candidates}, {"max_rows", std::max<std::size_t>(a.rows(), 100)}},
      {a, b, blocks, context.random().bits()}, context);
  if (finding) finding->fill_in();
  return finding;
}

}  // namespace leaklab::information
