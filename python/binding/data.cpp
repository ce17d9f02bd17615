// Tables, from and to arrays and Arrow's PyCapsule interface; and the frames of plugins.
#include "binding.hpp"

namespace leaklab::python {
namespace {

using namespace nb::literals;

template <class Struct>
nb::capsule capsule_of(std::unique_ptr<Struct> held, const char* name) {
  return {held.release(), name, [](void* pointer) noexcept {
            const std::unique_ptr<Struct> own(static_cast<Struct*>(pointer));
            if (own->release != nullptr) own->release(own.get());
          }};
}

std::pair<nb::capsule, nb::capsule> as_arrow(const Data& data, nb::handle /*requested_schema*/) {
  auto schema = std::make_unique<ArrowSchema>();
  auto array = std::make_unique<ArrowArray>();
  data.to_arrow_as_stored(schema.get(), array.get());
  return {capsule_of(std::move(schema), "arrow_schema"),
          capsule_of(std::move(array), "arrow_array")};
}

Data from_stream(const nb::capsule& capsule) {
  auto* stream = static_cast<ArrowArrayStream*>(capsule.data("arrow_array_stream"));
  const nb::gil_scoped_release others_may_run;
  return Data::from_arrow(stream);
}

void add_reals(Data& data, std::string name, const Vector<double>& values, bool single) {
  data.add({std::move(name),
            single ? Data::Type::float32 : Data::Type::float64,
            {values.data(), values.data() + values.size()}});
}

void add_wholes(Data& data, std::string name, const Vector<std::int64_t>& values) {
  const std::span all(values.data(), values.size());
  data.add(
      {std::move(name), Data::Type::int64, {all.begin(), all.end()}, {all.begin(), all.end()}});
}

void add_renamed(Data& data, const Data& other, const std::vector<std::string>& names) {
  for (std::size_t i = 0; i < other.columns().size(); ++i) {
    Data::Column column = other.columns()[i];
    column.name = names.at(i);
    data.add(std::move(column));
  }
}

std::vector<std::string> names_of(const Data& data) {
  std::vector<std::string> names;
  for (const Data::Column& column : data.columns()) names.push_back(column.name);
  return names;
}

}  // namespace

Shown shown(FrameView frame) {
  const std::size_t width = frame.columns();
  auto values = std::make_unique<std::vector<double>>((frame.rows() * width) + 1);
  std::vector<Shape> shapes;
  for (const ColumnView column : frame) {
    for (std::size_t row = 0; row < frame.rows(); ++row) {
      (*values)[(row * width) + shapes.size()] = column[row];
    }
    shapes.emplace_back(column.name(), column.type(), column.levels());
  }
  double* first = values->data();
  const nb::capsule owner(values.release(), [](void* held) noexcept {
    delete static_cast<std::vector<double>*>(held);
  });
  return {{first, {frame.rows(), width}, owner}, shapes};
}

Frame frame_of(const Given& columns) {
  Frame frame;
  for (const auto& [shape, values] : columns) {
    const auto& [name, type, levels] = shape;
    frame.add(name, {values.data(), values.data() + values.size()}, type, levels);
  }
  return frame;
}

void bind_data(nb::module_& module) {
  nb::class_<Data>(module, "Data")
      .def(nb::init())
      .def(nb::init<const std::filesystem::path&>(), "path"_a)
      .def_static("from_stream", &from_stream, "capsule"_a)
      .def("__arrow_c_array__", &as_arrow, "requested_schema"_a = nb::none())
      .def("add_reals", &add_reals, "name"_a, "values"_a, "single"_a)
      .def("add_wholes", &add_wholes, "name"_a, "values"_a)
      .def("add_renamed", &add_renamed, "other"_a, "names"_a)
      .def_prop_ro("names", &names_of)
      .def_prop_ro("in_memory", &Data::in_memory)
      .def_prop_ro("rows", [](const Data& data) {
        return data.columns().empty() ? 0 : data.columns().front().rows();
      });
}

}  // namespace leaklab::python
