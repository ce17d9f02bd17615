// The module leaklab._native, and the library's exceptions as Python's.
#include "binding.hpp"

namespace leaklab::python {
namespace {

void raise_as(const char* name, const std::exception& error) {
  PyErr_SetObject(
      error_class(name).ptr(),
      nb::module_::import_("leaklab._errors").attr("spelled")(text_of(error.what())).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Skipped& error) {
    raise_as("Skipped", error);
  } catch (const BadInput& error) {
    raise_as("Error", error);
  } catch (const OverBudget& error) {
    raise_as("OverBudget", error);
  } catch (const Cancelled&) {
    PyErr_SetNone(PyExc_KeyboardInterrupt);
  } catch (const std::runtime_error& error) {
    raise_as("Failure", error);
  }
}

}  // namespace

nb::str text_of(std::string_view bytes) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "replace"));
}

nb::object error_class(const char* name) {
  return nb::module_::import_("leaklab._errors").attr(name);
}

}  // namespace leaklab::python

// A domain of its own keeps its types and its exceptions apart from other packages'.
NB_MODULE(_native, module) {  // NOLINT(*-naming, performance-unnecessary-value-param)
  using namespace leaklab::python;
  nb::set_leak_warnings(false);  // registered plugins live as long as the process
  nb::register_exception_translator(&translate);
  module.attr("version") = LEAKLAB_VERSION;
  module.def("prefix", &leaklab::installed_at);
  bind_values(module);
  bind_data(module);
  bind_results(module);
  bind_requests(module);
  bind_context(module);
  bind_plugins(module);
  bind_job(module);
}
