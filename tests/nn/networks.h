#pragma once

#include <algorithm>
#include <array>

#include "base/random.h"
#include "nn/families/pieces/pieces_family.h"
#include "nn/families/registry.h"
#include "nn/families/resnet/resnet_family.h"
#include "nn/families/sparse/sparse_family.h"
#include "nn/families/transformer/transformer_family.h"

namespace shahmat {

// Weights large enough that every tensor shows in the outputs.
inline Network lively_network(const Architecture& shape, uint64_t seed = 1) {
  Network network = random_network(shape, seed);
  Random random(seed);
  const float spread = shape.family == &sparse_family() ? 0.2F : 0.1F;
  for (auto& tensor : network.tensors) {
    for (float& value : tensor) value += spread * (random.uniform() - 0.5F);
  }
  return network;
}

inline Architecture sparse_of(int width) {
  return Architecture(sparse_family(), {{"width", width}});
}

// Its settings in the family's order, and the usual ones for those left out.
inline Architecture resnet_of(const std::vector<int>& settings) {
  Architecture::Values values;
  for (size_t i = 0; i < settings.size(); ++i)
    values[resnet_family().settings.at(i).name] = settings[i];
  return Architecture(resnet_family(), values);
}

inline const Architecture kUsualSparse(sparse_family());
inline const Architecture kTinyResnet = resnet_of({8, 2, 4, 0, 32});

// Between them: padded and several panels of channels, no SE, Mish, and a dense policy head.
inline const std::array kResnetShapes{kTinyResnet, resnet_of({80, 1, 20, 1, 17, 3, 5, 1}),
                                      resnet_of({19, 1, 0, 0, 8, 2, 0, 2, 3})};

// No two sizes are the same, so that a transposed matrix cannot pass.
inline const std::array kAttentionShapes{
    Architecture(resnet_family(), {{"width", 19},
                                   {"blocks", 1},
                                   {"activation", 1},
                                   {"head_width", 8},
                                   {"value_channels", 2},
                                   {"policy_width", 28},
                                   {"policy_key_width", 12},
                                   {"policy_layers", 1},
                                   {"policy_heads", 3},
                                   {"policy_attention_width", 21},
                                   {"policy_ffn_width", 10}}),
    Architecture(transformer_family(), {{"width", 34},
                                        {"layers", 2},
                                        {"heads", 3},
                                        {"attention_width", 54},
                                        {"ffn_width", 40},
                                        {"dense_width", 5},
                                        {"embedding_ffn_width", 9},
                                        {"smolgen_channels", 4},
                                        {"smolgen_hidden", 20},
                                        {"smolgen_size", 6},
                                        {"activation", 1},
                                        {"ffn_activation", 3},
                                        {"head_width", 11},
                                        {"value_channels", 7},
                                        {"moves_left_width", 13},
                                        {"moves_left_channels", 3},
                                        {"policy_width", 28},
                                        {"policy_key_width", 16}}),
    Architecture(transformer_family(), {{"width", 12},
                                        {"layers", 1},
                                        {"heads", 2},
                                        {"gates", 0},
                                        {"smolgen_channels", 0},
                                        {"ffn_activation", 6},
                                        {"head_width", 8},
                                        {"value_channels", 2},
                                        {"policy_layers", 1}})};

inline const Architecture kPiecesOnSparse(pieces_family(),
                                          {{"width", 48}, {"layers", 2}, {"sparse_width", 64}});

// One for each registered family that C++ runs.
inline std::vector<Architecture> small_shapes() {
  std::vector<Architecture> shapes;
  for (const Family* family : families()) {
    if (family->is_users_code) continue;
    Architecture::Values small;
    for (const Family::Setting& setting : family->settings)
      small[setting.name] =
          std::max(setting.least, std::min(setting.usual, 16) / setting.step * setting.step);
    shapes.push_back(family == &resnet_family() ? kTinyResnet : Architecture(*family, small));
  }
  return shapes;
}

inline void PrintTo(const Architecture& shape, std::ostream* out) {  // NOLINT(*-identifier-naming)
  *out << describe(shape);
}

}  // namespace shahmat
