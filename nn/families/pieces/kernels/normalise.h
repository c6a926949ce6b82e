#pragma once

#include <cmath>

#include "nn/families/pieces/pieces_family.h"
#include "nn/kernels/threads.h"

// Layer norm and its gradient, for each token by a team. LibTorch's give a token a whole block.
namespace shahmat::pieces::kernels {

using shahmat::kernels::kPack;
using shahmat::kernels::Pack;

// A member's part of a token's channels.
template <typename Team>
struct TokenShare {
  const Team& team;
  uint32_t token, packs;

  template <typename Visit>
  SHAHMAT_DEVICE void for_each_pack(const Visit& visit) const {
    for (uint32_t pack = team.member(); pack < packs; pack += Team::kSize)
      visit(size_t{token} * packs + pack);
  }

  // Over the whole token, of term(a, b).
  template <typename T, typename Term>
  SHAHMAT_DEVICE float mean(const Pack<T>* a, const Pack<T>* b, const Term& term) const {
    float sum = 0;
    for_each_pack([&](size_t place) {
      const Pack<T> first = a[place], second = b[place];
      for (uint32_t i = 0; i < kPack; ++i) sum += term(first.values[i], second.values[i]);
    });
    return team.total(sum) / static_cast<float>(kPack * packs);
  }

  template <typename T, typename Term>
  SHAHMAT_DEVICE void write(Pack<T>* to, const Pack<T>* a, const Pack<T>* b,
                            const Term& term) const {
    for_each_pack([&](size_t place) {
      Pack<T> first = a[place];
      const Pack<T> second = b[place];
      for (uint32_t i = 0; i < kPack; ++i)
        first.values[i] = term(first.values[i], second.values[i]);
      to[place] = first;
    });
  }
};

template <typename T>
struct Normalise {
  static constexpr uint32_t kTeamSize = 8;

  const Pack<T>* inputs;
  uint32_t packs;  // of a token
  Pack<T>* outputs;
  float* scales;

  template <typename Team>
  SHAHMAT_DEVICE void operator()(uint32_t token, const Team& team) const {
    const TokenShare<Team> own{team, token, packs};
    const float mean = own.mean(inputs, inputs, [](float x, float) { return x; });
    const float variance =
        own.mean(inputs, inputs, [=](float x, float) { return (x - mean) * (x - mean); });
    const float scale = 1 / sqrtf(variance + kNormEpsilon);
    own.write(outputs, inputs, inputs, [=](float x, float) { return (x - mean) * scale; });
    if (team.member() == 0) scales[token] = scale;
  }
};

template <typename T>
struct BackThroughNorm {
  static constexpr uint32_t kTeamSize = 8;

  const Pack<T>*outputs, *d_outputs;
  const float* scales;
  uint32_t packs;
  Pack<T>* d_inputs;

  template <typename Team>
  SHAHMAT_DEVICE void operator()(uint32_t token, const Team& team) const {
    const TokenShare<Team> own{team, token, packs};
    const float mean = own.mean(d_outputs, outputs, [](float d, float) { return d; });
    const float along = own.mean(d_outputs, outputs, [](float d, float y) { return d * y; });
    const float scale = scales[token];
    own.write(d_inputs, d_outputs, outputs,
              [=](float d, float y) { return scale * (d - mean - along * y); });
  }
};

}  // namespace shahmat::pieces::kernels
