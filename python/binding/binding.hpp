// What the files of the binding share. Each binds one part of the library, and holds no logic.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <leaklab/leaklab.hpp>

namespace leaklab::python {

namespace nb = nanobind;

void bind_values(nb::module_& module);
void bind_data(nb::module_& module);
void bind_requests(nb::module_& module);
void bind_results(nb::module_& module);
void bind_context(nb::module_& module);
void bind_plugins(nb::module_& module);
void bind_job(nb::module_& module);

Value value_of(nb::handle plain);
nb::object plain_of(const Value& value);

// A message may quote bytes of a file that are no UTF-8.
nb::str text_of(std::string_view bytes);

// A class of leaklab._errors.
nb::object error_class(const char* name);

template <class Item>
using Vector = nb::ndarray<const Item, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

// A frame goes to Python as one array with the name, type and levels of each column, and comes
// back as columns.
using Shape = std::tuple<std::string, ColumnType, std::vector<std::string>>;
using Shown = std::pair<nb::ndarray<nb::numpy, double, nb::ndim<2>>, std::vector<Shape>>;
using Given = std::vector<std::pair<Shape, Vector<double>>>;

Shown shown(FrameView frame);
Frame frame_of(const Given& columns);

}  // namespace leaklab::python

namespace nanobind::detail {

template <>
struct type_caster<leaklab::Value> {  // NOLINT(readability-identifier-naming)
  NB_TYPE_CASTER(leaklab::Value, const_name("object"))

  bool from_python(handle plain, uint8_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    try {
      value = leaklab::python::value_of(plain);
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }

  static handle from_cpp(const leaklab::Value& given, rv_policy /*policy*/,
                         cleanup_list* /*cleanup*/) noexcept {
    try {
      return leaklab::python::plain_of(given).release();
    } catch (const std::exception&) {
      return {};
    }
  }
};

// Its frame holds a list of what cannot be copied, which the standard trait does not see.
template <>
struct is_copy_constructible<leaklab::Release> : std::false_type {};  // NOLINT(*-naming)

}  // namespace nanobind::detail

// Binds a member of the struct `Bound` under its own name.
#define LEAKLAB_MEMBER(name) def_rw(#name, &Bound::name)
