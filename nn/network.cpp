#include "nn/network.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/error.h"

namespace shahmat {
namespace {

float normal(Random& random) {
  const float radius = std::sqrt(-2 * std::log(random.uniform()));
  return radius * std::cos(2 * std::numbers::pi_v<float> * random.uniform());
}

size_t number_of(const Architecture& shape, const std::string& name) {
  const Layout layout = tensor_layout(shape);
  return std::ranges::find(layout, name, &TensorSpec::name) - layout.begin();
}

}  // namespace

std::vector<float>& Network::tensor(const std::string& name) {
  return tensors.at(number_of(shape, name));
}

const std::vector<float>& Network::tensor(const std::string& name) const {
  return tensors.at(number_of(shape, name));
}

uint64_t Network::id() const {
  uint64_t hash = 0;
  for (const auto& tensor : tensors) {
    for (const float value : tensor)
      hash = (std::rotl(hash, 5) ^ std::bit_cast<uint32_t>(value)) * 0x9E3779B97F4A7C15;
  }
  return scramble(hash);
}

std::vector<float> random_tensor(const TensorSpec& spec, Random& random) {
  std::vector<float> values(spec.size());
  for (float& value : values) value = spec.initial_mean + spec.initial_deviation * normal(random);
  return values;
}

Network random_network(const Architecture& shape, uint64_t seed) {
  Network network{shape, {}};
  Random random(seed);
  for (const TensorSpec& spec : tensor_layout(shape))
    network.tensors.push_back(random_tensor(spec, random));
  if (shape.family->adjust_first_weights) shape.family->adjust_first_weights(network);
  return network;
}

std::optional<Network> built_on(const Network& parent, const Architecture& shape) {
  Network network{.shape = shape, .tensors = {}, .from_zero = parent.from_zero};
  if (!shape.family->build_on || !shape.family->build_on(parent, network)) return std::nullopt;
  return network;
}

bool is_untrained(const Network& network) {
  const Layout layout = tensor_layout(network.shape);
  for (size_t i = 0; i < layout.size(); ++i) {
    const auto has_moved = [&](float value) { return value != layout[i].initial_mean; };
    if (layout[i].role != TensorSpec::Fixed && layout[i].initial_deviation == 0 &&
        std::ranges::any_of(network.tensors[i], has_moved))
      return false;
  }
  return true;
}

EvaluatorFactory cpu_evaluators(const Network& network, Precision precision) {
  const Family& family = *network.shape.family;
  if (family.is_users_code) refuse_users_code();
  if (!family.cpu_evaluators)
    throw InputError("a ", family.name, " network needs LibTorch: play it with `shahmat uci`");
  return family.cpu_evaluators(network, precision);
}

void check_tensors(const Architecture& shape, const TensorValues& tensors) {
  const Layout layout = tensor_layout(shape);
  if (tensors.size() != layout.size())
    throw InputError("it has ", tensors.size(), " tensors, not ", layout.size());
  for (size_t i = 0; i < layout.size(); ++i) {
    if (tensors[i].size() != layout[i].size())
      throw InputError("the tensor ", layout[i].name, " has the wrong size");
    if (!std::ranges::all_of(tensors[i], [](float value) { return std::isfinite(value); })) {
      throw InputError("the tensor ", layout[i].name, " holds NaN or infinity");
    }
  }
}

}  // namespace shahmat
