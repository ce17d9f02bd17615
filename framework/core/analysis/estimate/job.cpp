#include "estimate/estimate.hpp"
#include "tables/read_table.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

using Names = std::vector<std::string>;

Frame pick(FrameView table, const Names& names) {
  Frame picked;
  for (const std::string& name : names) picked.borrow(table[table.find(name).value_or(0)]);
  return picked;
}

// Where `a` is empty, it becomes all other columns.
Frame read_columns(const EstimateRequest& request, Names& a, const Bench& bench) {
  need(!request.b.empty() && (!a.empty() || request.each),
       "‹a› and ‹b› each need a column, or a list of them");
  tables::TableOptions options = tables::table_options_from(Value::table(request.reading));
  options.others = a.empty();
  for (const Names* names : {&request.a, &request.b, &request.given}) {
    for (const std::string& name : *names) {
      const bool known = std::ranges::count(options.columns, name) > 0;
      need(!known || names != &request.given, "\"" + name + "\" is both given and asked about");
      if (!known) options.columns.push_back(name);
    }
  }
  bench.begin("reading the table");
  Context context = bench.context("");
  Frame table = tables::read_table(tables::data_named(request.data.name(), bench.host.raw()),
                                   options, context);
  for (std::size_t i = options.columns.size(); i < table.columns(); ++i)
    a.push_back(table[i].name());
  need(!a.empty(), request.data.name() + " has no other column to rank");
  return table;
}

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
  Names a = request.a;
  const Frame table = read_columns(request, a, bench);
  Estimates all{request, table.rows(), {}, bench.recorder.warnings};
  std::vector<Answer>& findings = all.findings;
  for (const std::string& name : request.each ? a : Names{}) findings.push_back({{name}});
  if (!request.each) findings.push_back({a});

  const std::size_t steps =
      findings.size() * (request.permutations + (request.permutations > 0 ? 2 : 1));
  steps > 1 ? bench.begin("estimates", steps) : bench.begin("estimating");
  const std::size_t threads = std::max<std::size_t>(1, bench.threads / findings.size());
  parallel_for(findings.size(), bench.threads, [&](std::size_t i) {
    try {
      findings[i] = answer(question, pick(table, findings[i].a), pick(table, request.b),
                           pick(table, request.given), bench.host, threads, bench.monitor);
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
  warn_of(all, bench.context(""));
  return all;
}

}  // namespace leaklab::host
