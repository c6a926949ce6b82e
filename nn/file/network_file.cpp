#include "nn/file/network_file.h"

#include <algorithm>
#include <cfloat>
#include <cstring>

#include "base/error.h"
#include "base/sealed/sealed.h"
#include "nn/families/registry.h"
#include "nn/file/network.pb.h"
#include "nn/lc0/lc0_network.h"

namespace shahmat {
namespace {

// A file in 32 bits is written as version 1, which earlier releases open.
constexpr uint32_t kVersion = 2;

// The settings that the format had before it had a list of them.
Architecture::Values settings_in_fields(const proto::Network& message) {
  return {{"width", message.width()},
          {"blocks", message.blocks()},
          {"se_width", message.se_width()},
          {"head_width", message.head_width()},
          {"value_channels", message.has_value_channels() ? message.value_channels() : 32},
          {"moves_left_channels",
           message.has_moves_left_channels() ? message.moves_left_channels() : 8},
          {"moves_left_width", message.moves_left_width()},
          {"policy_channels", message.policy_channels()},
          {"activation", message.mish()}};
}

// So that a release from before a setting opens the networks that do without it.
bool is_left_out(const Family& family, const std::string& name, int value) {
  const Family::Setting& setting =
      *std::ranges::find(family.settings, name, &Family::Setting::name);
  return value == setting.usual && value == setting.least;
}

void store(const Architecture& shape, proto::Network& message) {
  message.set_family(shape.family->name);
  message.set_features(std::string(shape.encoder->name));
  message.set_model(shape.model);
  for (const auto& [name, value] : shape.settings) {
    if (name == "width") message.set_width(value);
    if (name == "blocks") message.set_blocks(value);
    if (name == "se_width") message.set_se_width(value);
    if (name == "head_width") message.set_head_width(value);
    if (name == "value_channels") message.set_value_channels(value);
    if (name == "moves_left_channels") message.set_moves_left_channels(value);
    if (name == "moves_left_width") message.set_moves_left_width(value);
    if (name == "policy_channels") message.set_policy_channels(value);
    if (name == "activation") message.set_mish(value == 1);
    const Architecture::Values held = settings_in_fields(message);
    if (held.contains(name) ? held.at(name) == value : is_left_out(*shape.family, name, value))
      continue;
    proto::Setting& setting = *message.add_settings();
    setting.set_name(name);
    setting.set_value(value);
  }
}

Architecture shape_of(const proto::Network& message, const Family& family) {
  const auto lacks = [&](const std::string& name) {
    return std::ranges::count(family.settings, name, &Family::Setting::name) == 0;
  };
  Architecture::Values values = settings_in_fields(message);
  std::erase_if(values, [&](const auto& entry) { return lacks(entry.first); });
  for (const proto::Setting& setting : message.settings()) {
    if (lacks(setting.name()))
      throw NewerFormatError(
          concat("this release has no network setting ", in_quotes(setting.name())));
    values[setting.name()] = setting.value();
  }
  Architecture shape(family, values);
  if (family.is_users_code) {
    shape.model = message.model();
    for (const proto::Tensor& tensor : message.tensors())
      shape.tensors.push_back({tensor.name(), {tensor.dims().begin(), tensor.dims().end()}});
  }
  check_shape(shape);
  return shape;
}

void store_in_16_bits(std::span<const float> values, proto::Tensor& tensor) {
  float largest = 0;
  for (const float value : values) largest = std::max(largest, std::abs(value));
  const float step = std::max(largest / INT16_MAX, FLT_MIN);
  std::vector<int16_t> shorts(values.size());
  std::ranges::transform(values, shorts.begin(), [=](float value) {
    return static_cast<int16_t>(std::rint(value / step));
  });
  tensor.mutable_shorts()->assign(reinterpret_cast<const char*>(shorts.data()), 2 * shorts.size());
  tensor.set_step(step);
}

std::vector<float> values_of(const proto::Tensor& tensor) {
  if (tensor.shorts().empty()) return {tensor.values().begin(), tensor.values().end()};
  std::vector<float> values(tensor.shorts().size() / 2);
  for (size_t i = 0; i < values.size(); ++i) {
    int16_t steps = 0;
    std::memcpy(&steps, &tensor.shorts()[2 * i], 2);
    values[i] = static_cast<float>(steps) * tensor.step();
  }
  return values;
}

TensorValues tensors_of(const proto::Network& message, const Layout& layout) {
  TensorValues tensors;
  for (const TensorSpec& spec : layout) {
    const auto tensor = std::ranges::find_if(
        message.tensors(), [&](const auto& entry) { return entry.name() == spec.name; });
    if (tensor == message.tensors().end() || !std::ranges::equal(tensor->dims(), spec.dims))
      throw InputError("the tensor ", spec.name, " is missing or has the wrong shape");
    if (tensors.emplace_back(values_of(*tensor)).size() != spec.size())
      throw InputError("the tensor ", spec.name, " has the wrong size");
  }
  return tensors;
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

std::string encode_network(const Network& network, WeightBits bits) {
  proto::Network message;
  store(network.shape, message);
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
    if (bits == WeightBits::Sixteen && layout[i].dims.size() > 1) {
      store_in_16_bits(network.tensors[i], tensor);
    } else {
      tensor.mutable_values()->Add(network.tensors[i].begin(), network.tensors[i].end());
    }
  }
  return seal("network", bits == WeightBits::Sixteen ? kVersion : 1, message.SerializeAsString());
}

Network decode_network(std::string_view bytes, TensorContent content) {
  proto::Network message;
  if (!message.ParseFromString(unseal("network", kVersion, bytes)))
    throw InputError("not a Shahmat network");
  const auto unknown = [&] {
    return NewerFormatError(concat("this release has no network family ",
                                   in_quotes(message.family()), " with the inputs ",
                                   in_quotes(message.features())));
  };
  const Family* family = find_family(message.family());
  if (family == nullptr) throw unknown();
  Network network{shape_of(message, *family),
                  {},
                  message.steps(),
                  message.positions(),
                  message.from_zero(),
                  message.inherited_positions(),
                  provenance_of(message.provenance())};
  const auto stored = [&](const Layout& layout) { return tensors_of(message, layout); };
  const auto encoder = std::ranges::find(family->encoders, message.features(), &Encoder::name);
  if (encoder != family->encoders.end()) {
    network.shape.encoder = *encoder;
    network.tensors = stored(tensor_layout(network.shape));
  } else if (!family->upgrade || !family->upgrade(message.features(), stored, content, network)) {
    throw unknown();
  }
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
