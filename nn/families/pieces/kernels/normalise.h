#pragma once

#include <cmath>

#include "nn/families/pieces/pieces_family.h"
#include "nn/kernels/threads.h"

// Layer norm and its gradient, for each token by a team. LibTorch's give a token a whole block.
namespace shahmat::pieces::kernels {

template <typename T>
struct Normalise {
  static constexpr bool kTakesATeam = true;

  const T* inputs;
  uint32_t width;
  T* outputs;
  float* scales;

  template <typename Team>
  SHAHMAT_DEVICE void operator()(uint32_t token, const Team& team) const {
    const size_t first = size_t{token} * width + team.member(), end = size_t{token + 1} * width;
    float total = 0, squares = 0;
    for (size_t i = first; i < end; i += Team::kSize) total += static_cast<float>(inputs[i]);
    const float mean = team.total(total) / static_cast<float>(width);
    for (size_t i = first; i < end; i += Team::kSize) {
      const float deviation = static_cast<float>(inputs[i]) - mean;
      squares += deviation * deviation;
    }
    const float scale = 1 / sqrtf(team.total(squares) / static_cast<float>(width) + kNormEpsilon);
    for (size_t i = first; i < end; i += Team::kSize)
      outputs[i] = (static_cast<float>(inputs[i]) - mean) * scale;
    if (team.member() == 0) scales[token] = scale;
  }
};

template <typename T>
struct BackThroughNorm {
  static constexpr bool kTakesATeam = true;

  const T *outputs, *d_outputs;
  const float* scales;
  uint32_t width;
  T* d_inputs;

  template <typename Team>
  SHAHMAT_DEVICE void operator()(uint32_t token, const Team& team) const {
    const size_t first = size_t{token} * width + team.member(), end = size_t{token + 1} * width;
    float mean = 0, along = 0;
    for (size_t i = first; i < end; i += Team::kSize) {
      mean += static_cast<float>(d_outputs[i]);
      along += static_cast<float>(d_outputs[i]) * static_cast<float>(outputs[i]);
    }
    mean = team.total(mean) / static_cast<float>(width);
    along = team.total(along) / static_cast<float>(width);
    for (size_t i = first; i < end; i += Team::kSize) {
      d_inputs[i] = scales[token] * (static_cast<float>(d_outputs[i]) - mean -
                                     along * static_cast<float>(outputs[i]));
    }
  }
};

}  // namespace shahmat::pieces::kernels
