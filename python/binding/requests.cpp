// What a session is asked. The library's headers say what each member means.
#include "binding.hpp"

namespace leaklab::python {
namespace {

using namespace nb::literals;

// The members that `mi` and `transfer` share.
template <class Bound>
nb::class_<Bound> bind_question(nb::module_& module, const char* name) {
  return nb::class_<Bound>(module, name)
      .def(nb::init())
      .LEAKLAB_MEMBER(data)
      .LEAKLAB_MEMBER(given)
      .LEAKLAB_MEMBER(group)
      .LEAKLAB_MEMBER(lag)
      .LEAKLAB_MEMBER(lags)
      .LEAKLAB_MEMBER(estimator)
      .LEAKLAB_MEMBER(settings)
      .LEAKLAB_MEMBER(permutations)
      .LEAKLAB_MEMBER(seed)
      .LEAKLAB_MEMBER(unit)
      .LEAKLAB_MEMBER(reading);
}

void bind_estimating(nb::module_& module) {
  using Bound = EstimateRequest;
  bind_question<Bound>(module, "EstimateRequest")
      .LEAKLAB_MEMBER(a)
      .LEAKLAB_MEMBER(b)
      .LEAKLAB_MEMBER(each)
      .LEAKLAB_MEMBER(matrix)
      .LEAKLAB_MEMBER(pairs)
      .LEAKLAB_MEMBER(serial)
      .def_rw("count", &Bound::select);
  bind_question<TransferRequest>(module, "TransferRequest")
      .def_rw("source", &TransferRequest::from)
      .def_rw("target", &TransferRequest::to)
      .def_rw("history", &TransferRequest::history);
}

void bind_running(nb::module_& module) {
  {
    using Bound = SpecInput;
    nb::class_<Bound>(module, "SpecInput")
        .def(nb::init())
        .LEAKLAB_MEMBER(file)
        .LEAKLAB_MEMBER(text)
        .LEAKLAB_MEMBER(keys)
        .LEAKLAB_MEMBER(tables)
        .LEAKLAB_MEMBER(overrides)
        .LEAKLAB_MEMBER(allow_commands);
  }
  nb::class_<Shard>(module, "Shard").def(nb::init<std::size_t, std::size_t>());
  {
    using Bound = RunRequest;
    nb::class_<Bound>(module, "RunRequest")
        .def(nb::init())
        .LEAKLAB_MEMBER(spec)
        .LEAKLAB_MEMBER(out)
        .LEAKLAB_MEMBER(shard)
        .LEAKLAB_MEMBER(only)
        .LEAKLAB_MEMBER(dry_run)
        .LEAKLAB_MEMBER(force);
  }
  using Bound = CompareRequest;
  nb::class_<Bound>(module, "CompareRequest")
      .def(nb::init())
      .LEAKLAB_MEMBER(where)
      .LEAKLAB_MEMBER(by)
      .def_rw("long", &Bound::every_row)
      .LEAKLAB_MEMBER(utility)
      .LEAKLAB_MEMBER(loss)
      .LEAKLAB_MEMBER(budgets)
      .LEAKLAB_MEMBER(against)
      .LEAKLAB_MEMBER(baseline)
      .LEAKLAB_MEMBER(tolerance)
      .LEAKLAB_MEMBER(spread);
  nb::class_<PlotPlaces>(module, "PlotPlaces")
      .def(nb::init())
      .def_rw("report", &PlotPlaces::report)
      .def_rw("figures", &PlotPlaces::figures)
      .def("check", &check_plot_places);
}

void bind_releasing(nb::module_& module) {
  {
    using Bound = ReleaseRequest;
    nb::class_<Bound>(module, "ReleaseRequest")
        .def(nb::init())
        .LEAKLAB_MEMBER(spec)
        .LEAKLAB_MEMBER(out)
        .LEAKLAB_MEMBER(max_leakage)
        .LEAKLAB_MEMBER(keep_order)
        .LEAKLAB_MEMBER(save_fit)
        .LEAKLAB_MEMBER(load_fit)
        .LEAKLAB_MEMBER(record)
        .def_rw("results", &Bound::from)
        .LEAKLAB_MEMBER(cell)
        .LEAKLAB_MEMBER(certify)
        .LEAKLAB_MEMBER(in_memory);
  }
  using Bound = ApplyRequest;
  nb::class_<Bound>(module, "ApplyRequest")
      .def(nb::init())
      .LEAKLAB_MEMBER(fit_file)
      .def("set_fit", [](Bound& request,
                         const nb::bytes& fit) { request.fit.assign(fit.c_str(), fit.size()); })
      .LEAKLAB_MEMBER(data)
      .LEAKLAB_MEMBER(out)
      .LEAKLAB_MEMBER(carry)
      .LEAKLAB_MEMBER(keep_order)
      .LEAKLAB_MEMBER(reading)
      .LEAKLAB_MEMBER(allow_commands)
      .LEAKLAB_MEMBER(in_memory);
}

void bind_assessing(nb::module_& module) {
  using Bound = AssessRequest;
  nb::class_<Bound>(module, "AssessRequest")
      .def(nb::init())
      .LEAKLAB_MEMBER(original)
      .LEAKLAB_MEMBER(released)
      .LEAKLAB_MEMBER(control)
      .LEAKLAB_MEMBER(secret)
      .LEAKLAB_MEMBER(known)
      .LEAKLAB_MEMBER(columns)
      .LEAKLAB_MEMBER(target)
      .LEAKLAB_MEMBER(confidence)
      .LEAKLAB_MEMBER(exposed)
      .LEAKLAB_MEMBER(seed)
      .LEAKLAB_MEMBER(reading)
      .LEAKLAB_MEMBER(record);
}

// The members that a query and a statistic of a plan share.
template <class Bound>
nb::class_<Bound> with_statistic(nb::class_<Bound> bound) {
  return bound.LEAKLAB_MEMBER(statistic)
      .LEAKLAB_MEMBER(column)
      .LEAKLAB_MEMBER(bounds)
      .LEAKLAB_MEMBER(edges)
      .LEAKLAB_MEMBER(q)
      .LEAKLAB_MEMBER(grid)
      .LEAKLAB_MEMBER(unreadable)
      .LEAKLAB_MEMBER(where)
      .LEAKLAB_MEMBER(by);
}

// And those that a query and a plan share.
template <class Bound>
nb::class_<Bound> bind_spending(nb::module_& module, const char* name) {
  return nb::class_<Bound>(module, name)
      .def(nb::init())
      .LEAKLAB_MEMBER(data)
      .LEAKLAB_MEMBER(epsilon)
      .LEAKLAB_MEMBER(user)
      .LEAKLAB_MEMBER(max_rows)
      .LEAKLAB_MEMBER(ledger)
      .LEAKLAB_MEMBER(budget)
      .LEAKLAB_MEMBER(multiline)
      .LEAKLAB_MEMBER(reading);
}

void bind_querying(nb::module_& module) {
  nb::class_<Amount>(module, "Amount")
      .def_static("parse", &Amount::parse, "text"_a)
      .def("__str__", &Amount::text);
  nb::class_<Grouping>(module, "Grouping").def(nb::init<std::string, std::vector<std::string>>());
  with_statistic(bind_spending<QueryRequest>(module, "QueryRequest"))
      .def_rw("groups", &QueryRequest::groups)
      .def_rw("then_by", &QueryRequest::then_by);
  using Bound = QueryPlan::Item;
  with_statistic(nb::class_<Bound>(module, "PlanItem").def(nb::init()))
      .LEAKLAB_MEMBER(weight)
      .LEAKLAB_MEMBER(name)
      .LEAKLAB_MEMBER(origin);
  bind_spending<QueryPlan>(module, "QueryPlan").def_rw("statistics", &QueryPlan::statistics);
}

void bind_checking(nb::module_& module) {
  {
    using Bound = AuditRequest;
    nb::class_<Bound>(module, "AuditRequest")
        .def(nb::init())
        .LEAKLAB_MEMBER(mechanism)
        .LEAKLAB_MEMBER(settings)
        .LEAKLAB_MEMBER(samples)
        .LEAKLAB_MEMBER(claim)
        .LEAKLAB_MEMBER(delta)
        .LEAKLAB_MEMBER(neighbours)
        .LEAKLAB_MEMBER(sensitivity)
        .LEAKLAB_MEMBER(inputs)
        .LEAKLAB_MEMBER(draws)
        .LEAKLAB_MEMBER(confidence)
        .LEAKLAB_MEMBER(bits)
        .LEAKLAB_MEMBER(seed)
        .LEAKLAB_MEMBER(reading);
  }
  using Bound = CheckRequest;
  nb::class_<Bound>(module, "CheckRequest")
      .def(nb::init())
      .LEAKLAB_MEMBER(library)
      .LEAKLAB_MEMBER(settings)
      .LEAKLAB_MEMBER(name);
}

}  // namespace

void bind_requests(nb::module_& module) {
  bind_estimating(module);
  bind_running(module);
  bind_releasing(module);
  bind_assessing(module);
  bind_querying(module);
  bind_checking(module);
  using Bound = SessionOptions;
  nb::class_<Bound>(module, "SessionOptions")
      .def(nb::init())
      .LEAKLAB_MEMBER(executor)
      .LEAKLAB_MEMBER(jobs)
      .LEAKLAB_MEMBER(plugin_path)
      .LEAKLAB_MEMBER(timeout)
      .LEAKLAB_MEMBER(memory)
      .LEAKLAB_MEMBER(python)
      .LEAKLAB_MEMBER(python_path);
}

}  // namespace leaklab::python
