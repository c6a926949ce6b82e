#pragma once

#include <cmath>
#include <cstdint>

#include "nn/families/resnet/kernels/planes.h"
#include "nn/kernels/threads.h"

// Between cuDNN's convolutions. Activations are [position][square][channel] in T; arithmetic is in
// fp32.
namespace shahmat::kernels {

// Keeps a NaN, so that an overflow reaches the outputs.
SHAHMAT_DEVICE float activated(float x, bool mish) {
  if (!mish) return x < 0 ? 0 : x;
  const float power = expf(x > 20 ? 20 : x);
  const float grown = power * (power + 2);
  return x * grown / (grown + 2);
}

// For each pack: bitboards to input planes.
template <typename T>
struct ExpandPlanes {
  const uint64_t* words;
  Pack<T>* planes;

  SHAHMAT_DEVICE void operator()(uint32_t index) const {
    const uint32_t cell = index / (kPlanes / kPack);
    const uint32_t first = index % (kPlanes / kPack) * kPack;
    const uint64_t* position = words + size_t{cell / 64} * kWordsPerPosition;
    Pack<T> pack;
    for (uint32_t i = 0; i < kPack; ++i) {
      const float value =
          first + i == kPlaneOfClock ? static_cast<float>(position[kPlanes]) / kClockDivisor : 1;
      pack.values[i] = static_cast<T>((position[first + i] >> (cell % 64) & 1) != 0 ? value : 0);
    }
    planes[index] = pack;
  }
};

// For each pack: sums = activation(gate * (sums + bias) + shift + skip), in one pass over memory.
template <typename T>
struct FinishLayer {
  Pack<T>* sums;
  const Pack<T>* biases;
  const Pack<T>* excitation;  // [position][gates' logits, then shifts], or null
  const Pack<T>* skip;        // or null
  uint32_t packs_per_cell;
  bool mish;

  SHAHMAT_DEVICE void operator()(uint32_t index) const {
    const uint32_t column = index % packs_per_cell;
    Pack<T> pack = sums[index];
    const Pack<T> bias = biases[column];
    float x[kPack];
    for (uint32_t i = 0; i < kPack; ++i)
      x[i] = static_cast<float>(pack.values[i]) + static_cast<float>(bias.values[i]);
    if (excitation != nullptr) {
      const Pack<T>* own = excitation + index / (64 * packs_per_cell) * 2 * packs_per_cell + column;
      const Pack<T> gate = own[0];
      const Pack<T> shift = own[packs_per_cell];
      for (uint32_t i = 0; i < kPack; ++i) {
        x[i] = x[i] / (1 + expf(-static_cast<float>(gate.values[i]))) +
               static_cast<float>(shift.values[i]);
      }
    }
    if (skip != nullptr) {
      const Pack<T> before = skip[index];
      for (uint32_t i = 0; i < kPack; ++i) x[i] += static_cast<float>(before.values[i]);
    }
    for (uint32_t i = 0; i < kPack; ++i) pack.values[i] = static_cast<T>(activated(x[i], mish));
    sums[index] = pack;
  }
};

// An output layer's sums, still without their biases.
template <typename T>
struct Logits {
  const T* sums;
  const T* biases;
  uint32_t per_position, channels;

  SHAHMAT_DEVICE float at(uint32_t position, uint32_t place) const {
    return static_cast<float>(sums[size_t{position} * per_position + place]) +
           static_cast<float>(biases[place % channels]);
  }
};

// For each position, by a team: gathers its legal moves' logits, and turns them and its values into
// chances. If any of those is not finite, its chance of a win is not.
template <typename T>
struct FinishOutputs {
  static constexpr uint32_t kTeamSize = 32;

  Logits<T> policy, wdl, moves_left;
  const int16_t* place_of_output;  // in `policy`
  const uint32_t* move_starts;
  const uint16_t* policy_outputs;
  float plies_per_unit;
  float* values;
  float* priors;

  template <typename Team>
  SHAHMAT_DEVICE void operator()(uint32_t position, const Team& team) const {
    const uint32_t end = move_starts[position + 1];
    if (end == move_starts[position]) return;  // padding, for the whole team
    const uint32_t first = move_starts[position] + team.member();
    float highest = -INFINITY;
    for (uint32_t i = first; i < end; i += Team::kSize) {
      priors[i] = policy.at(position, place_of_output[policy_outputs[i]]);
      highest = fmaxf(highest, priors[i]);
    }
    highest = team.highest(highest);
    float total = 0;
    for (uint32_t i = first; i < end; i += Team::kSize)
      total += priors[i] = expf(priors[i] - highest);
    total = team.total(total);
    for (uint32_t i = first; i < end; i += Team::kSize) priors[i] /= total;
    if (team.member() == 0) finish_values(position, total);
  }

  SHAHMAT_DEVICE void finish_values(uint32_t position, float policy_total) const {
    const float logits[3]{wdl.at(position, 0), wdl.at(position, 1), wdl.at(position, 2)};
    const float highest = fmaxf(logits[0], fmaxf(logits[1], logits[2]));
    float total = 0;
    for (const float logit : logits) total += expf(logit - highest);
    float* own = values + 4 * position;
    for (uint32_t i = 0; i < 3; ++i) own[i] = expf(logits[i] - highest) / total;
    own[3] = activated(moves_left.at(position, 0), false) * plies_per_unit;
    own[0] += 0 * (policy_total + own[3]);
  }
};

}  // namespace shahmat::kernels
