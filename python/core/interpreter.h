#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <stop_token>

#include "base/report/json.h"
#include "base/report/observer.h"

// What C++ threads need in order to call Python.
namespace shahmat::python {

namespace nb = nanobind;

using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

// A Python object that any thread may copy and let go of.
using Held = std::shared_ptr<nb::object>;
Held hold(nb::object object);

void translate_errors();
// Throws our own error for one of the package's, and otherwise the one being handled.
[[noreturn]] void rethrow_as_ours(const nb::python_error& error);

// Runs `work` with the GIL.
template <typename Work>
auto in_python(const Work& work) {
  const nb::gil_scoped_acquire gil;
  try {
    return work();
  } catch (const nb::python_error& error) {
    rethrow_as_ours(error);
  }
}

// These need the GIL. Bytes that are not UTF-8, as in some paths, survive as in os.fsdecode().
nb::object text_of(std::string_view bytes);
nb::object object_of(const Json& json);
Notify calling(nb::object function);
// One of shahmat/_backend.py.
nb::object backend_function(const char* name);

// What a long call is watched and stopped by.
struct Job {
  Observer observer;
  std::stop_source stop{};
};

}  // namespace shahmat::python
