#pragma once

#include "nn/families/pieces/piece_inputs.h"

namespace shahmat {

const Family& pieces_family();

namespace pieces {

constexpr size_t kHeadSize = 16;
constexpr float kAttentionScale = 0.25F;  // one over its root
constexpr size_t kExpansion = 2;          // of the width, in a feed-forward layer
constexpr float kNormEpsilon = 1e-5F;
constexpr float kPoolingScale = 0.125F;  // of sums over moves or tokens

// Indices into a network's tensors. Each layer's follow, and then the sparse network's.
enum Tensor : uint8_t {
  Facts,
  ValueRow,  // times the sparse network's value
  MoveRows,
  PriorRow,  // times the root of the sparse network's prior
  OwnMoves,  // from the units of a piece's moves to its token
  Links,     // from a token to what it adds to a move's units, in each role
  Queries,   // from a token to the weights of its moves' units, in their logit and their worth
  QueryBiases,
  Pooled,  // from a token to what is summed over the position
  PooledBiases,
  HeadHidden,
  HeadHiddenBiases,
  HeadOut,  // win, draw, loss and moves left
  HeadOutBiases,
  kFirstLayer
};
enum LayerTensor : uint8_t { Relations, Qkv, Merge, Up, UpBiases, Down, kLayerTensors };

inline size_t first_of_layer(int layer) { return kFirstLayer + layer * kLayerTensors; }

// The one that it corrects, if there is one.
std::optional<Network> sparse_part(const Network& network);

}  // namespace pieces
}  // namespace shahmat
