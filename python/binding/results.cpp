// What a session gives back. Most results reach Python as the command line's own JSON and text.
#include <sstream>

#include "binding.hpp"
#include "results/columns.hpp"

namespace leaklab::python {
namespace {

using namespace nb::literals;

template <class Subject, void (*Print)(const Subject&, std::ostream&)>
nb::str printed(const Subject& subject) {
  std::ostringstream out;
  Print(subject, out);
  return text_of(out.view());
}

template <class Bound>
nb::class_<Bound> bind_with_text(nb::module_& module, const char* name) {
  return nb::class_<Bound>(module, name).def("text", &printed<Bound, &print_text>);
}

template <class Bound>
nb::class_<Bound> bind_with_json(nb::module_& module, const char* name) {
  return bind_with_text<Bound>(module, name).def("json", &printed<Bound, &print_json>);
}

std::vector<std::pair<std::string, Curve>> curves_of(const Results& results) {
  std::vector<std::pair<std::string, Curve>> curves;
  for (const CellResult& cell : results.cells) {
    for (const Curve& curve : cell.curves) curves.emplace_back(cell.id, curve);
  }
  return curves;
}

void bind_runs(nb::module_& module) {
  nb::class_<Results>(module, "Results")
      .def_ro("provenance", &Results::provenance)
      .def_ro("caveats", &Results::caveats)
      .def_prop_ro("cells", [](const Results& results) { return results.cells.size(); })
      .def("tidy", [](const Results& results) { return Data(host::tidy_table(results)); })
      .def("curves", &curves_of)
      .def("csv", &printed<Results, &export_csv>)
      .def("json", &printed<Results, &export_json>);
  bind_with_text<RunPlan>(module, "RunPlan")
      .def_ro("cells", &RunPlan::cells)
      .def_ro("to_run", &RunPlan::to_run);
  nb::class_<RunOutcome>(module, "RunOutcome")
      .def_ro("plan", &RunOutcome::plan)
      .def_ro("results", &RunOutcome::results)
      .def_ro("succeeded", &RunOutcome::succeeded);
}

void bind_comparisons(nb::module_& module) {
  nb::class_<Table::Item>(module, "Item")
      .def_prop_ro("text", [](const Table::Item& item) { return text_of(item.text); })
      .def_ro("value", &Table::Item::value)
      .def_ro("low", &Table::Item::low)
      .def_ro("high", &Table::Item::high)
      .def_ro("spread", &Table::Item::spread);
  nb::class_<Table>(module, "Table")
      .def_ro("title", &Table::title)
      .def_ro("header", &Table::header)
      .def_ro("key_columns", &Table::key_columns)
      .def_ro("rows", &Table::rows)
      .def_ro("notes", &Table::notes)
      .def("name", &Table::name);
  module.def("tables_text", &printed<std::vector<Table>, &print_tables>)
      .def("tables_markdown", &printed<std::vector<Table>, &print_markdown>)
      .def("tables_latex", &printed<std::vector<Table>, &print_latex>);
  using Bound = Summary;
  nb::class_<Bound>(module, "Summary")
      .LEAKLAB_MEMBER(source)
      .LEAKLAB_MEMBER(samples)
      .LEAKLAB_MEMBER(mechanism)
      .LEAKLAB_MEMBER(method)
      .LEAKLAB_MEMBER(metric)
      .LEAKLAB_MEMBER(unit)
      .def_ro("repeats", &Bound::ok)
      .LEAKLAB_MEMBER(mean)
      .LEAKLAB_MEMBER(spread)
      .LEAKLAB_MEMBER(low)
      .LEAKLAB_MEMBER(high)
      .LEAKLAB_MEMBER(truth)
      .LEAKLAB_MEMBER(bias)
      .LEAKLAB_MEMBER(rmse)
      .LEAKLAB_MEMBER(seconds);
  nb::class_<Comparison>(module, "Comparison")
      .def_ro("worse", &Comparison::worse)
      .def_ro("summaries", &Comparison::summaries)
      .def("tables", &shown_tables, "most_rows"_a = SIZE_MAX);
}

void bind_releases(nb::module_& module) {
  nb::class_<Check>(module, "Check").def_ro("figure", &Check::figure);
  nb::class_<Certificate>(module, "Certificate")
      .def_ro("leakage", &Certificate::leakage)
      .def_ro("gap", &Certificate::gap)
      .def_ro("guess", &Certificate::guess)
      .def_ro("evidence", &Certificate::evidence)
      .def_ro("rows", &Certificate::rows);
  bind_with_text<Release>(module, "Release")
      .def_prop_ro("certificate",
                   [](const Release& release) { return release.findings.certificate; })
      .def_prop_ro("uncertified",
                   [](const Release& release) { return release.findings.uncertified; })
      .def_ro("exposure", &Release::exposure)
      .def_ro("refusal", &Release::refusal)
      .def_ro("unit", &Release::unit)
      .def_ro("tuned", &Release::tuned)
      .def_ro("utility", &Release::utility)
      .def_ro("claim", &Release::claim)
      .def_prop_ro("checks", [](const Release& release) { return release.findings.checks; })
      .def("cells", [](const Release& release) { return Data(release.typed_cells); })
      .def("fit", [](const Release& release) {
        return nb::bytes(release.fit.data(), release.fit.size());
      });
  bind_with_text<Applied>(module, "Applied")
      .def_prop_ro("certificate",
                   [](const Applied& applied) { return applied.findings.certificate; })
      .def("cells", [](const Applied& applied) { return Data(applied.typed_cells); });
}

void bind_catalog(nb::module_& module) {
  using Bound = PluginInfo;
  bind_with_text<Bound>(module, "PluginInfo")
      .LEAKLAB_MEMBER(kind)
      .LEAKLAB_MEMBER(name)
      .LEAKLAB_MEMBER(summary)
      .LEAKLAB_MEMBER(parameters)
      .LEAKLAB_MEMBER(file);
  nb::class_<PluginCheck::Rule>(module, "Rule")
      .def_ro("name", &PluginCheck::Rule::name)
      .def_ro("fault", &PluginCheck::Rule::fault);
  bind_with_text<PluginCheck>(module, "PluginCheck")
      .def_ro("rules", &PluginCheck::rules)
      .def("passed", &PluginCheck::passed);
}

}  // namespace

void bind_results(nb::module_& module) {
  bind_with_json<Estimates>(module, "Estimates");
  bind_with_json<QueryResult>(module, "QueryResult");
  bind_with_json<QueryPlanResult>(module, "QueryPlanResult");
  bind_with_json<QueryPreview>(module, "QueryPreview");
  bind_with_json<Ledger>(module, "Ledger");
  bind_with_json<Assessment>(module, "Assessment");
  bind_with_json<Audit>(module, "Audit");
  bind_runs(module);
  bind_comparisons(module);
  bind_releases(module);
  bind_catalog(module);
}

}  // namespace leaklab::python
