#include "nn/lc0/lc0_values.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/error.h"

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

void refuse(const std::string& kind) {
  throw InputError("it is an Lc0 network ", kind, ", which is not supported");
}

}  // namespace shahmat::lc0
