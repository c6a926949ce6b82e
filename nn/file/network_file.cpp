#include "nn/file/network_file.h"

#include <algorithm>

#include "base/error.h"
#include "base/sealed/sealed.h"
#include "nn/encoding/lc0_planes.h"
#include "nn/families/sparse/inputs/sparse_features.h"
#include "nn/file/lc0_network.h"
#include "nn/file/network.pb.h"

namespace shahmat {
namespace {

constexpr uint32_t kVersion = 1;

std::string_view feature_set(Family family) {
  return family == Family::Sparse ? sparse::kFeatureSet : kPlaneFeatureSet;
}

bool has_earlier_features(const proto::Network& message) {
  return message.family() == name_of(Family::Sparse) && is_earlier_feature_set(message.features());
}

Family family_of(const proto::Network& message) {
  if (has_earlier_features(message)) return Family::Sparse;
  for (const Family family : {Family::Sparse, Family::Resnet}) {
    if (message.family() == name_of(family) && message.features() == feature_set(family))
      return family;
  }
  throw NewerFormatError(concat("this release has no network family ", in_quotes(message.family()),
                                " with the inputs ", in_quotes(message.features())));
}

NetworkShape shape_of(const proto::Network& message) {
  NetworkShape shape{.family = family_of(message),
                     .width = static_cast<int>(message.width()),
                     .blocks = static_cast<int>(message.blocks()),
                     .se_width = static_cast<int>(message.se_width()),
                     .head_width = static_cast<int>(message.head_width()),
                     .moves_left_width = static_cast<int>(message.moves_left_width()),
                     .policy_channels = static_cast<int>(message.policy_channels()),
                     .mish = message.mish()};
  if (message.has_value_channels())
    shape.value_channels = static_cast<int>(message.value_channels());
  if (message.has_moves_left_channels())
    shape.moves_left_channels = static_cast<int>(message.moves_left_channels());
  return shape;
}

void store(const Provenance& provenance, proto::Provenance& message) {
  const auto store_source = [](const Provenance::Source& source,
                               proto::Provenance::Source* stored) {
    stored->set_name(source.name);
    stored->set_id(source.id);
  };
  message.set_program(provenance.program);
  message.set_settings(provenance.settings);
  if (provenance.seed) message.set_seed(*provenance.seed);
  if (provenance.parent) store_source(*provenance.parent, message.mutable_parent());
  for (const auto& teacher : provenance.teachers) store_source(teacher, message.add_teachers());
  for (const auto& games : provenance.data) store_source(games, message.add_data());
}

Provenance provenance_of(const proto::Provenance& message) {
  Provenance provenance{message.program(), message.settings()};
  if (message.has_seed()) provenance.seed = message.seed();
  if (message.has_parent()) provenance.parent = {message.parent().name(), message.parent().id()};
  for (const auto& teacher : message.teachers())
    provenance.teachers.push_back({teacher.name(), teacher.id()});
  for (const auto& games : message.data()) provenance.data.push_back({games.name()});
  return provenance;
}

}  // namespace

std::string encode_network(const Network& network) {
  proto::Network message;
  message.set_family(std::string(name_of(network.shape.family)));
  message.set_features(std::string(feature_set(network.shape.family)));
  message.set_width(network.shape.width);
  message.set_blocks(network.shape.blocks);
  message.set_se_width(network.shape.se_width);
  message.set_head_width(network.shape.head_width);
  if (network.shape.family == Family::Resnet) {
    message.set_value_channels(network.shape.value_channels);
    message.set_moves_left_channels(network.shape.moves_left_channels);
    message.set_moves_left_width(network.shape.moves_left_width);
    message.set_policy_channels(network.shape.policy_channels);
    message.set_mish(network.shape.mish);
  }
  message.set_steps(network.steps);
  message.set_positions(network.positions);
  message.set_from_zero(network.from_zero);
  message.set_inherited_positions(network.inherited_positions);
  if (!network.provenance.program.empty()) store(network.provenance, *message.mutable_provenance());
  const auto layout = tensor_layout(network.shape);
  for (size_t i = 0; i < layout.size(); ++i) {
    proto::Tensor& tensor = *message.add_tensors();
    tensor.set_name(layout[i].name);
    tensor.mutable_dims()->Add(layout[i].dims.begin(), layout[i].dims.end());
    tensor.mutable_values()->Add(network.tensors[i].begin(), network.tensors[i].end());
  }
  return seal("network", kVersion, message.SerializeAsString());
}

Network decode_network(std::string_view bytes, TensorContent content) {
  proto::Network message;
  if (!message.ParseFromString(unseal("network", kVersion, bytes)))
    throw InputError("not a Shahmat network");
  Network network{shape_of(message),
                  {},
                  message.steps(),
                  message.positions(),
                  message.from_zero(),
                  message.inherited_positions(),
                  provenance_of(message.provenance())};
  const bool earlier = has_earlier_features(message);
  for (const TensorSpec& spec :
       earlier ? earlier_layout(message.features(), network.shape) : tensor_layout(network.shape)) {
    const auto tensor = std::ranges::find_if(
        message.tensors(), [&](const auto& entry) { return entry.name() == spec.name; });
    if (tensor == message.tensors().end() || !std::ranges::equal(tensor->dims(), spec.dims)) {
      throw InputError("the tensor ", spec.name, " is missing or has the wrong shape");
    }
    if (std::cmp_not_equal(tensor->values_size(), spec.size()))
      throw InputError("the tensor ", spec.name, " has the wrong size");
    network.tensors.emplace_back(tensor->values().begin(), tensor->values().end());
  }
  if (earlier) widen(network, content);
  check_tensors(network.shape, network.tensors);
  return network;
}

Network read_network(const fs::path& path) {
  const std::string bytes = read_file(path, kMaxSealedBytes);
  return naming(path.string(), [&] {
    return looks_like_lc0_network(bytes) ? decode_lc0_network(bytes) : decode_network(bytes);
  });
}

}  // namespace shahmat
