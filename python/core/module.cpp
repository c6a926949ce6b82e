#include "base/host/system.h"
#include "base/version/version.h"
#include "python/core/bindings.h"

NB_MODULE(_core, module) {  // NOLINT: nanobind's own names
  using namespace shahmat::python;
  // A script may end while it still has networks and boards.
  nb::set_leak_warnings(false);
  translate_errors();
  module.def("version", shahmat::program_version);
  module.def("granted_cores", [] { return shahmat::granted_cores(); });
  nb::class_<Job>(module, "Job")
      .def("__init__",
           [](Job* job, nb::object note, nb::object progress) {
             // A model on the CPU takes the same large tensors for each batch.
             shahmat::keep_freed_memory();
             new (job) Job{{calling(std::move(note)), calling(std::move(progress))}};
           })
      .def("stop", [](Job& job) { job.stop.request_stop(); }, WithoutGil());
  for (const auto bind :
       {bind_board, bind_networks, bind_evaluation, bind_data, bind_runs, bind_store})
    bind(module);
}
