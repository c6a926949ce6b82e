#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace shahmat {

// Network files store these numbers.
enum class Activation : uint8_t { Relu, Mish, Swish, SquaredRelu, Selu, Identity, Tanh, Logistic };

constexpr std::array<std::string_view, 8> kActivationNames{
    "relu", "mish", "swish", "squared_relu", "selu", "identity", "tanh", "logistic"};

}  // namespace shahmat
