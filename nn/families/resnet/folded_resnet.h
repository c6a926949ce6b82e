#pragma once

#include <vector>

#include "nn/families/resnet/resnet_family.h"

namespace shahmat {

// A resnet's layers by their places, in whatever form an evaluator keeps them.
template <typename Layer>
struct ResnetLayers {
  struct Block {
    Layer conv1, conv2;
    Layer squeeze, excite;  // empty without SE. `excite` gives all gates, then all shifts
  };
  struct Head {
    Layer conv, hidden, out;
  };

  Layer stem;
  std::vector<Block> blocks;
  Layer policy_conv, policy_out;  // empty with the attention policy
  Head value, moves_left;

  // Calls `convert` on the layers in a fixed order.
  template <typename Convert>
  auto converted(Convert convert) const {
    ResnetLayers<decltype(convert(stem))> result{
        convert(stem),
        {},
        convert(policy_conv),
        convert(policy_out),
        {convert(value.conv), convert(value.hidden), convert(value.out)},
        {convert(moves_left.conv), convert(moves_left.hidden), convert(moves_left.out)}};
    for (const Block& block : blocks) {
      result.blocks.push_back({convert(block.conv1), convert(block.conv2), convert(block.squeeze),
                               convert(block.excite)});
    }
    return result;
  }
};

// Widths are padded with zeros to a multiple of this, for SIMD and for tensor cores.
constexpr size_t kChannelMultiple = 16;

// A layer with its batch norm folded in and its channels last. `side` is 3 or 1 for a convolution,
// 8 for a dense layer over the board, and 1 for any other.
struct FoldedLayer {
  size_t outputs = 0, side = 0, inputs = 0;
  std::vector<float> weights{};  // [outputs][side][side][inputs]
  std::vector<float> biases{};

  size_t row_length() const { return side * side * inputs; }
};

using FoldedResnet = ResnetLayers<FoldedLayer>;

FoldedResnet fold_resnet(const Network& network);

}  // namespace shahmat
