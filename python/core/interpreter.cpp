#include "python/core/interpreter.h"

#include "base/error.h"
#include "base/files.h"

namespace shahmat::python {
namespace {

nb::object error_class(const char* name) {
  return nb::module_::import_("shahmat._errors").attr(name);
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const char* name, const std::exception& error) {
    PyErr_SetObject(error_class(name).ptr(), text_of(error.what()).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise("InputError", error);
  } catch (const Error& error) {
    raise("Error", error);
  } catch (const fs::filesystem_error& error) {
    raise("Error", error);
  }
}

}  // namespace

Held hold(nb::object object) {
  return {new nb::object(std::move(object)), [](const nb::object* held) {
            if (!nb::is_alive()) return;
            const nb::gil_scoped_acquire gil;
            delete held;
          }};
}

void translate_errors() { nb::register_exception_translator(translate); }

void rethrow_as_ours(const nb::python_error& error) {
  const auto message = [&] {
    const nb::bytes bytes(nb::str(error.value()).attr("encode")("utf-8", "surrogateescape"));
    return std::string(bytes.c_str(), bytes.size());
  };
  if (error.matches(error_class("InputError"))) throw InputError(message());
  if (error.matches(error_class("OutOfDeviceMemory"))) throw OutOfDeviceMemory(message());
  throw;
}

nb::object text_of(std::string_view bytes) {
  return nb::steal(
      PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "surrogateescape"));
}

nb::object object_of(const Json& json) {
  return nb::module_::import_("json").attr("loads")(to_text(json));
}

Notify calling(nb::object function) {
  return [held = hold(std::move(function))](const std::string& text) {
    in_python([&] { (*held)(text_of(text)); });
  };
}

nb::object backend_function(const char* name) {
  return nb::module_::import_("shahmat._backend").attr(name);
}

}  // namespace shahmat::python
