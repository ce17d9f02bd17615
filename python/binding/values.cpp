// The SDK's plain values: settings, parameters, estimates, metrics and claims.
#include "text/values.hpp"
#include "binding.hpp"

namespace leaklab::python {
namespace {

// Names are in the order of the values.
template <class Enum>
void bind_enum(nb::module_& module, const char* name, std::initializer_list<const char*> names) {
  nb::enum_<Enum> bound(module, name);
  std::uint8_t number = 0;
  for (const char* each : names) bound.value(each, static_cast<Enum>(number++));
}

void bind_enums(nb::module_& module) {
  bind_enum<Kind>(module, "Kind", {"source", "mechanism", "estimator", "measure"});
  bind_enum<Value::Type>(module, "ValueType", {"boolean", "integer", "real", "text"});
  bind_enum<ColumnType>(module, "ColumnType", {"continuous", "integer", "categorical"});
  bind_enum<Interval>(module, "Interval", {"none", "sampling", "bound"});
  bind_enum<Side>(module, "Side", {"none", "lower", "upper"});
  bind_enum<Evidence::Kind>(module, "EvidenceKind",
                            {"none", "estimate", "lower_bound", "upper_bound", "exact"});
  bind_enum<Evidence::Basis>(module, "Basis", {"none", "asymptotic", "finite_sample"});
  bind_enum<Evidence::Law>(module, "Law", {"none", "source", "table", "population"});
  bind_enum<Evidence::Unit>(module, "ReleaseUnit", {"none", "row", "person", "window"});
  bind_enum<Claim::Neighbours>(module, "Neighbours", {"any", "l1", "l2", "max"});
  bind_enum<Noise::Family>(module, "NoiseFamily", {"none", "gaussian", "laplace", "uniform"});
  bind_enum<GapTreatment>(module, "GapTreatment", {"left_out", "marked", "passed"});
  bind_enum<ExecutorKind>(module, "Executor", {"in_process", "workers", "slurm"});
  bind_enum<Message::Level>(module, "Level", {"note", "warning", "failure"});
  bind_enum<QueryRequest::Statistic>(module, "Statistic",
                                     {"count", "histogram", "sum", "mean", "variance", "quantile"});
}

void bind_figures(nb::module_& module) {
  {
    using Bound = Evidence;
    nb::class_<Bound>(module, "Evidence")
        .def(nb::init())
        .LEAKLAB_MEMBER(kind)
        .LEAKLAB_MEMBER(confidence)
        .LEAKLAB_MEMBER(basis)
        .LEAKLAB_MEMBER(law)
        .LEAKLAB_MEMBER(about)
        .LEAKLAB_MEMBER(unit);
  }
  {
    using Bound = Estimate;
    nb::class_<Bound>(module, "Estimate")
        .def(nb::init())
        .LEAKLAB_MEMBER(value)
        .LEAKLAB_MEMBER(low)
        .LEAKLAB_MEMBER(high)
        .LEAKLAB_MEMBER(interval)
        .LEAKLAB_MEMBER(side)
        .LEAKLAB_MEMBER(evidence)
        .LEAKLAB_MEMBER(room_for_bias);
  }
  {
    using Bound = Metric;
    nb::class_<Bound>(module, "Metric")
        .def(nb::init())
        .LEAKLAB_MEMBER(name)
        .LEAKLAB_MEMBER(value)
        .LEAKLAB_MEMBER(unit)
        .LEAKLAB_MEMBER(low)
        .LEAKLAB_MEMBER(high)
        .LEAKLAB_MEMBER(interval)
        .LEAKLAB_MEMBER(truth)
        .LEAKLAB_MEMBER(evidence);
  }
  {
    using Bound = Curve;
    nb::class_<Bound>(module, "Curve")
        .def(nb::init())
        .LEAKLAB_MEMBER(name)
        .LEAKLAB_MEMBER(x_label)
        .LEAKLAB_MEMBER(y_label)
        .LEAKLAB_MEMBER(x)
        .LEAKLAB_MEMBER(y);
  }
  using Bound = Claim;
  nb::class_<Bound>(module, "Claim")
      .def(nb::init())
      .LEAKLAB_MEMBER(epsilon)
      .LEAKLAB_MEMBER(delta)
      .LEAKLAB_MEMBER(neighbours)
      .LEAKLAB_MEMBER(sensitivity)
      .LEAKLAB_MEMBER(exact)
      .LEAKLAB_MEMBER(from_data)
      .LEAKLAB_MEMBER(grid);
}

void bind_parameter(nb::module_& module) {
  module.attr("REQUIRED") = int{LEAKLAB_PARAMETER_REQUIRED};
  module.attr("KEYED") = int{LEAKLAB_PARAMETER_KEYED};
  module.attr("ABOVE_MINIMUM") = int{LEAKLAB_PARAMETER_ABOVE_MINIMUM};
  module.attr("BELOW_MAXIMUM") = int{LEAKLAB_PARAMETER_BELOW_MAXIMUM};
  module.attr("PATH") = int{LEAKLAB_PARAMETER_PATH};
  module.attr("PROGRAM") = int{LEAKLAB_PARAMETER_PROGRAM};
  module.attr("SWEEPS_ALL") = int{LEAKLAB_PARAMETER_SWEEPS_ALL};
  module.attr("INFORMATION") = int{LEAKLAB_PARAMETER_INFORMATION};
  using Bound = Parameter;
  nb::class_<Bound>(module, "Parameter")
      .def(nb::init())
      .LEAKLAB_MEMBER(name)
      .LEAKLAB_MEMBER(help)
      .LEAKLAB_MEMBER(type)
      .LEAKLAB_MEMBER(depth)
      .LEAKLAB_MEMBER(flags)
      .LEAKLAB_MEMBER(minimum)
      .LEAKLAB_MEMBER(maximum)
      .LEAKLAB_MEMBER(choices)
      .LEAKLAB_MEMBER(default_value)
      .def("allowed", &host::allowed_values);
}

}  // namespace

Value value_of(nb::handle plain) {
  if (nb::isinstance<nb::bool_>(plain)) return nb::cast<bool>(plain);
  if (nb::isinstance<nb::int_>(plain)) return nb::cast<std::int64_t>(plain);
  if (nb::isinstance<nb::float_>(plain)) return nb::cast<double>(plain);
  if (nb::isinstance<nb::str>(plain)) return nb::cast<std::string>(plain);
  if (nb::isinstance<nb::list>(plain)) return nb::cast<std::vector<Value>>(plain);
  Value table;
  for (const auto [key, item] : nb::cast<nb::dict>(plain)) {
    table.set(nb::cast<std::string>(key), value_of(item));
  }
  return table;
}

nb::object plain_of(const Value& value) {
  if (value.is(Value::Type::boolean)) return nb::bool_(value.boolean());
  if (value.is(Value::Type::integer)) return nb::int_(value.integer());
  if (value.is(Value::Type::real)) return nb::float_(value.real());
  if (value.is(Value::Type::text)) return text_of(value.text());
  if (value.is(Value::Type::list)) return nb::cast(value.items());
  nb::dict table;
  for (std::size_t i = 0; i < value.keys().size(); ++i) {
    table[text_of(value.keys()[i])] = plain_of(value.items()[i]);
  }
  return table;
}

void bind_values(nb::module_& module) {
  bind_enums(module);
  bind_figures(module);
  bind_parameter(module);
}

}  // namespace leaklab::python
