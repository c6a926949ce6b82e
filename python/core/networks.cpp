#include "python/core/networks.h"

#include "base/error.h"
#include "base/host/writing.h"
#include "engine/notation/move_text.h"
#include "nn/encoding/lc0_policy.h"
#include "nn/families/module/module_family.h"
#include "nn/families/registry.h"
#include "nn/file/network_file.h"
#include "nn/sources/open_network.h"
#include "python/core/bindings.h"
#include "training/data/exports.h"

namespace shahmat::python {
namespace {

using Dims = std::vector<int64_t>;

Network checked(Network network) {
  check_shape(network.shape);
  check_tensors(network.shape, network.tensors);
  return network;
}

Network module_network(std::string_view encoder, const std::string& model,
                       const std::vector<std::pair<std::string, Dims>>& layout, nb::handle arrays,
                       bool from_zero) {
  Architecture shape(module_family());
  shape.encoder = &encoder_named(encoder);
  shape.model = model;
  for (const auto& [name, dims] : layout) shape.tensors.push_back({name, dims});
  return checked({.shape = shape, .tensors = values_of(arrays), .from_zero = from_zero});
}

Network family_network(std::string_view name, const Architecture::Values& settings,
                       nb::handle arrays, bool from_zero) {
  const Family* family = find_family(name);
  if (family == nullptr) throw InputError("there is no family ", in_quotes(name));
  return checked({.shape = Architecture(*family, settings),
                  .tensors = values_of(arrays),
                  .from_zero = from_zero});
}

nb::list tensors_of(nb::pointer_and_handle<Network> network) {
  const Layout layout = tensor_layout(network.p->shape);
  nb::list tensors;
  for (size_t i = 0; i < layout.size(); ++i) {
    std::vector<float>& values = network.p->tensors[i];
    tensors.append(nb::make_tuple(
        layout[i].name, layout[i].dims, layout[i].is_learned(),
        nb::ndarray<nb::array_api, float>(values.data(), {values.size()}, network.h).cast()));
  }
  return tensors;
}

nb::dict fields_of(std::string_view encoder) {
  constexpr std::array kTypes{"uint8", "int16", "int32", "int64", "float32"};
  nb::dict fields;
  for (const Encoder::Array& array : encoder_named(encoder).arrays) {
    fields[text_of(array.name)] = nb::make_tuple(array.of == Encoder::Array::OfMove,
                                                 kTypes[array.type], array.offset, array.count);
  }
  return fields;
}

nb::list policy_table() {
  nb::list rows;
  for (const Move move : policy_moves()) {
    rows.append(nb::make_tuple(to_uci(move, true), move.from(), move.to(),
                               move.promotion() == NoPiece ? 0 : int{move.promotion()},
                               policy_output(move, White)));
  }
  return rows;
}

void export_to(const fs::path& name, const std::string& format, const fs::path& out,
               const Job& job) {
  if (!network_formats().contains(format))
    throw InputError("the format ", in_quotes(format), " is not shahmat, shahmat16, lc0 or onnx");
  export_network(name, network_formats().at(format), out, job.stop.get_token(), job.observer.note);
}

}  // namespace

const Encoder& encoder_named(std::string_view name) {
  const auto& encoders = module_family().encoders;
  const auto found = std::ranges::find(encoders, name, &Encoder::name);
  if (found == encoders.end()) throw InputError("there are no inputs ", in_quotes(name));
  return **found;
}

TensorValues values_of(nb::handle arrays) {
  TensorValues values;
  for (const nb::handle each : arrays) {
    const auto array = nb::cast<FloatArray>(each);
    values.emplace_back(array.data(), array.data() + array.size());
  }
  return values;
}

void bind_networks(nb::module_& module) {
  nb::class_<Network>(module, "Network")
      .def_prop_ro("family", [](const Network& network) { return network.shape.family->name; })
      .def_prop_ro("encoder", [](const Network& network) { return network.shape.encoder->name; })
      .def_prop_ro("settings", [](const Network& network) { return network.shape.settings; })
      .def_prop_ro("description", [](const Network& network) { return describe(network.shape); })
      .def_prop_ro("gains_from_a_gpu",
                   [](const Network& network) { return network.shape.family->gains_from_a_gpu; })
      .def_ro("steps", &Network::steps)
      .def_ro("positions", &Network::positions)
      .def_ro("from_zero", &Network::from_zero)
      .def("tensors", tensors_of)
      .def(
          "write",
          [](const Network& network, const fs::path& path) {
            write_atomically(path, encode_network(network));
          },
          WithoutGil());
  module.def(
      "open_network",
      [](const fs::path& name, const Job& job) { return open_network(name, job.observer.note); },
      WithoutGil());
  module.def("module_network", module_network);
  module.def("family_network", family_network);
  module.def("export_network", export_to, WithoutGil());
  module.def("fields_of", fields_of);
  module.def("policy_table", policy_table);
}

}  // namespace shahmat::python
