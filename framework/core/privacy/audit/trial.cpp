#include "audit/trial.hpp"

#include "audit/inputs.hpp"
#include "audit/samples.hpp"

namespace leaklab::audit {
namespace {

Frame sides(std::size_t first, std::size_t second) {
  std::vector<double> codes(first + second, 1);
  std::fill_n(codes.begin(), first, 0);
  Frame secret;
  secret.add("input", std::move(codes), ColumnType::categorical, {"first", "second"});
  return secret;
}

Finding judge(const Cell& cell, const std::string& inputs, const Test& test, Context& context) {
  Settings settings{{"delta", test.delta}, {"confidence", test.confidence}, {"bits", test.bits}};
  if (!std::isnan(test.epsilon)) settings.emplace_back("claim", test.epsilon);
  Recorder reports;
  Context part = context.part(reports, context.random().fork(), context.threads());
  create<Measure>(test.measure, settings, part).measure(cell, part);
  Finding finding{inputs, test.epsilon, test.delta, test.steps};
  for (const Metric& metric : reports.metrics) {
    if (metric.name == "epsilon_lower") {
      finding.lower = metric.value;
      finding.evidence = metric.evidence;
    }
    if (metric.name == "epsilon_exact") finding.exact = metric.value;
  }
  constexpr std::string_view prefix = "event: ";
  for (const std::string& note : reports.notes) {
    if (note.starts_with(prefix)) finding.event = note.substr(prefix.size());
  }
  return finding;
}

void check_outputs(FrameView outputs, std::size_t rows) {
  bool sound = outputs.rows() == rows;
  for (const ColumnView column : outputs) {
    const auto count = static_cast<double>(column.level_count());
    const auto allowed = [&](double value) {
      return column.categorical() ? value >= 0 && value < count : std::isfinite(value);
    };
    sound = sound && std::ranges::all_of(column.values(), allowed);
  }
  if (!sound) throw std::runtime_error("the mechanism must give one row of finite values an input");
}

}  // namespace

Finding try_pair(const Mechanism& mechanism, FrameView pair, std::size_t draws, const Test& test,
                 Context& context) {
  std::vector<std::size_t> rows(2 * draws, 1);
  std::fill_n(rows.begin(), draws, 0);
  const Frame data = take_rows(pair, rows);
  Frame outputs = mechanism.apply(data, context);
  if (mechanism.has(LEAKLAB_ABILITY_DECODE)) outputs = mechanism.decode(outputs, context);
  check_outputs(outputs, rows.size());
  const Frame secret = sides(draws, draws);
  return judge({secret, data, outputs, {}, {}, mechanism}, pair_text(pair), test, context);
}

Finding try_samples(FrameView first, FrameView second, const Test& test, Context& context) {
  const Frame outputs = stacked(first, second);
  const Frame secret = sides(first.rows(), second.rows());
  return judge({secret, {}, outputs}, "the samples", test, context);
}

}  // namespace leaklab::audit
