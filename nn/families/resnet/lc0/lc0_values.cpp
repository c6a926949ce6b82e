#include "nn/families/resnet/lc0/lc0_values.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/error.h"
#include "nn/encoding/lc0_planes.h"

namespace shahmat::lc0 {
namespace {

enum Encoding : uint8_t { Linear = 1, Fp16, Bf16, Fp32 };
constexpr double kLinearSteps = 65535;

float from_fp16(uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const float size = std::ldexp(static_cast<float>(exponent > 0 ? 1024 + fraction : fraction),
                                std::max(exponent, 1) - 25);
  if (exponent == 31) return NAN;
  return bits >> 15 != 0 ? -size : size;
}

void scale(Network& network, float clock_factor, float moves_left_factor) {
  std::vector<float>& stem = network.tensor("stem.weight");
  for (size_t i = 0; i < stem.size(); ++i) {
    if (i / 9 % kInputPlanes == kClockPlane) stem[i] *= clock_factor;
  }
  for (const char* name : {"moves_left.out.weight", "moves_left.out.bias"}) {
    for (float& value : network.tensor(name)) value *= moves_left_factor;
  }
}

}  // namespace

size_t count_of(const Values& values) {
  if (values.encoding() < Linear || values.encoding() > Fp32)
    throw InputError("its weights have the unknown encoding ", values.encoding());
  return values.data().size() / (values.encoding() == Fp32 ? 4 : 2);
}

std::vector<float> unpack(const Values& values) {
  std::vector<float> numbers(count_of(values));
  // std::lerp can hide a NaN.
  if (values.encoding() == Linear &&
      !(std::isfinite(values.least()) && std::isfinite(values.most())))
    throw InputError("a layer's min_val or max_val is NaN or infinity");
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (values.encoding() == Fp32) {
      std::memcpy(&numbers[i], &values.data()[4 * i], 4);
      continue;
    }
    uint16_t code = 0;
    std::memcpy(&code, &values.data()[2 * i], 2);
    if (values.encoding() == Linear) {
      numbers[i] =
          static_cast<float>(std::lerp(values.least(), values.most(), code / kLinearSteps));
    } else {
      numbers[i] =
          values.encoding() == Fp16 ? from_fp16(code) : std::bit_cast<float>(uint32_t{code} << 16);
    }
  }
  return numbers;
}

void pack(std::span<const float> numbers, Values& values) {
  const auto [least, most] = std::ranges::minmax(numbers);
  values.set_least(least);
  values.set_most(most);
  const double factor = most > least ? kLinearSteps / (double{most} - least) : 0;
  std::string& data = *values.mutable_data();
  data.resize(2 * numbers.size());
  for (size_t i = 0; i < numbers.size(); ++i) {
    const auto code = static_cast<uint16_t>(std::rint((double{numbers[i]} - least) * factor));
    std::memcpy(&data[2 * i], &code, 2);
  }
}

void for_each_layer(const shahmat::Architecture& shape, Weights& weights,
                    const std::function<void(Convolution&)>& normalised,
                    const std::function<void(Values&)>& plain) {
  const auto each = [&](std::initializer_list<Values*> places) {
    for (Values* place : places) plain(*place);
  };
  normalised(*weights.mutable_stem());
  for (Block& block : *weights.mutable_blocks()) {
    normalised(*block.mutable_conv1());
    normalised(*block.mutable_conv2());
    if (shape["se_width"] == 0) continue;
    Excitation& unit = *block.mutable_excitation();
    each({unit.mutable_weights1(), unit.mutable_biases1(), unit.mutable_weights2(),
          unit.mutable_biases2()});
  }
  Convolution& policy = *weights.mutable_policy();
  if (shape["policy_channels"] > 0) {
    normalised(policy);
    each({weights.mutable_policy_weights(), weights.mutable_policy_biases()});
  } else {
    normalised(*weights.mutable_policy_first());
    each({policy.mutable_weights(), policy.mutable_biases()});
  }
  normalised(*weights.mutable_value());
  each({weights.mutable_value_weights1(), weights.mutable_value_biases1(),
        weights.mutable_value_weights2(), weights.mutable_value_biases2()});
  normalised(*weights.mutable_moves_left());
  each({weights.mutable_moves_left_weights1(), weights.mutable_moves_left_biases1(),
        weights.mutable_moves_left_weights2(), weights.mutable_moves_left_biases2()});
}

void scale_to_plies(Network& network) { scale(network, 1 / kClockScale, kPliesPerUnit); }
void scale_from_plies(Network& network) { scale(network, kClockScale, 1 / kPliesPerUnit); }

}  // namespace shahmat::lc0
