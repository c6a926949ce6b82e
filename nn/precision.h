#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace shahmat {

// The arithmetic of a network. Auto is the fastest that suits the device.
enum class Precision : uint8_t { Auto, Fp32, Fp16, Bf16, Int16 };

constexpr std::array<std::string_view, 5> kPrecisionNames{"auto", "fp32", "fp16", "bf16", "int16"};

constexpr std::string_view name_of(Precision precision) {
  return kPrecisionNames[static_cast<size_t>(precision)];
}

// How a model is computed. A family need have only the stock way, which is the reference.
enum class Operators : uint8_t { Stock, ForTheCpu, ForAGpu };

// Throws InputError.
Precision parse_precision(std::string_view name);

}  // namespace shahmat
