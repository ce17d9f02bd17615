#include "release/release.hpp"
#include "stages/checks.hpp"
#include "stages/shown_cell.hpp"

namespace leaklab::host {
namespace {

struct LabelledMeasure {
  std::string label;
  Use use;
  bool asked_for = false;
};

std::vector<LabelledMeasure> measures_of(const Spec& spec, bool predictable) {
  std::vector<LabelledMeasure> measures;
  for (const Entry& method : spec.methods) {
    if (method.kind == Kind::measure)
      measures.push_back({method.label, method.steps.front(), true});
  }
  if (measures.empty()) {
    measures.push_back({"distortion", {"distortion", {}, {}}});
    if (predictable) measures.push_back({"prediction", {"prediction", {}, {}}});
  }
  // Where it does not apply, the reader is told that too.
  const auto is_fidelity = [](const LabelledMeasure& one) { return one.use.name == "fidelity"; };
  if (std::ranges::none_of(measures, is_fidelity)) {
    measures.push_back({"fidelity", {"fidelity", {}, {}}, true});
  }
  return measures;
}

}  // namespace

void measure_utility(const Spec& spec, const LoadedSource& source, Cell cell, const Blocks& blocks,
                     FrameView file, const Bench& bench, Release& result) {
  const auto attempt = [&](const std::string& label, bool asked_for, const auto& work) {
    Recorder reports{.parent = bench.recorder.parent};
    Context context = bench.context("release|" + label, reports);
    try {
      work(context);
    } catch (const Skipped& reason) {
      if (asked_for) result.unmeasured.push_back(label + ": " + reason.what());
      return;
    }
    for (Metric& metric : reports.metrics) {
      if (!label.empty() && label != metric.name) metric.name = label + " " + metric.name;
      result.utility.push_back(std::move(metric));
    }
    if (label.empty()) return;  // the check of leakage has given the same warnings
    for (const std::string& warning : reports.warnings) {
      bench.context("").warn(std::string(label).append(": ").append(warning));
    }
  };
  attempt("", false, [&](Context& context) {
    check_finite_information(cell.data, cell.release);
    const Estimate found = make<Estimator>({release_bound, {}, {}}, context)
                               .estimate(cell, Quantity::utility, context);
    context.metric({"I(X;Y)", found.value, "nats", found.low, found.high, found.interval});
  });
  cell.release = file;
  for (const LabelledMeasure& measure :
       measures_of(spec, cell.target.columns() > 0 && !source.include_target())) {
    attempt(measure.label, measure.asked_for, [&](Context& context) {
      const auto made = make<Measure>(measure.use, context);
      const bool whole = reads_whole_units(measure.use, Kind::measure, bench.host.catalog());
      const ShownCell shown(cell, blocks, source, made, ShownCell::Purpose::measure, context,
                            {.whole_units = whole});
      shown.measure(made, context);
    });
  }
}

}  // namespace leaklab::host
