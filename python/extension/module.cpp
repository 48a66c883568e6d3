// The module, its errors, and the table of settings.
#include "bindings.hpp"
#include "calsweep/error.hpp"
#include "plan/settings.hpp"
#include "watch.hpp"

namespace calsweep::python {
namespace {

void raise_as(const char* kind, std::string_view message) {
  const nb::module_ errors = nb::module_::import_("calsweep._errors");
  const nb::object reworded = errors.attr("in_keywords")(python_text(message));
  PyErr_SetObject(nb::object(errors.attr(kind)).ptr(), reworded.ptr());
}

/// As the command sorts failures into its exit statuses.
void translate_failure(const std::exception_ptr& failure, void*) {
  try {
    std::rethrow_exception(failure);
  } catch (const InputError& error) {
    raise_as("InputError", error.what());
  } catch (const std::bad_alloc&) {
    raise_as("MachineError", "Out of memory. Give --memory a size that this machine has free.");
  } catch (const std::exception& error) {
    raise_as("MachineError", error.what());
  }
}

nb::list described_settings() {
  plan::Instructions defaults;
  nb::list settings;
  for (const plan::Setting& setting : plan::settings_of(defaults)) {
    const nb::object preset =
        std::visit([](const auto* member) { return nb::cast(*member); }, setting.member);
    settings.append(
        nb::make_tuple(setting.name, preset, setting.section, setting.form, setting.help));
  }
  return settings;
}

}  // namespace
}  // namespace calsweep::python

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace calsweep::python;
  nb::set_leak_warnings(false);  // Notebooks hold results until the interpreter is gone.
  nb::register_exception_translator(translate_failure);
  module.attr("version") = CALSWEEP_VERSION;
  module.def("settings", described_settings);
  module.def("set_exiting", [](bool is_exiting) { Watch::is_exiting = is_exiting; });
  bind_inputs(module);
  bind_results(module);
  bind_count_labels(module);
}
