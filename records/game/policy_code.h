#pragma once

#include <cstdint>
#include <span>

namespace shahmat {

// A policy target takes a byte a move: code c stands for a probability proportional to
// exp(-c / 4). Rounding costs about 0.002 nats.
constexpr uint8_t kLeastCode = 46;  // that of a probability of 0
void encode_policy(std::span<const float> probabilities, uint8_t* codes);
void decode_policy(std::span<const uint8_t> codes, float* probabilities);

}  // namespace shahmat
