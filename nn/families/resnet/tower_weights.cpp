#include "nn/families/resnet/tower_weights.h"

#include "nn/families/resnet/kernels/fused.h"
#include "nn/kernels/tile_packer.h"

namespace shahmat {
namespace {

using kernels::kPartWidth;

// 64 of a layer's outputs, from `first` on. Those from `end` on are zeros.
struct LayerPart {
  LayerPart(const FoldedLayer& of, size_t from) : LayerPart(of, from, of.outputs) {}
  LayerPart(const FoldedLayer& of, size_t from, size_t until)
      : layer(of), first(from), end(until) {}

  void add_biases(warp::TilePacker& packer) const {
    packer.add_by_lane([&](size_t quad, size_t, size_t i) {
      const size_t output = first + 8 * quad + i;
      return output < end ? layer.biases[output] : 0;
    });
  }

  // Four tiles, whose rows are so ordered that a quad gets eight channels that are neighbours.
  void add_tiles(warp::TilePacker& packer, size_t tap, size_t first_input) const {
    for (size_t tile = 0; tile < 4; ++tile) {
      packer.add_left([&](size_t row, size_t column) {
        const size_t output = first + row % 8 * 8 + 2 * tile + row / 8;
        const size_t place = tap * layer.inputs + first_input + column;
        return output < end ? layer.weights[output * layer.row_length() + place] : 0;
      });
    }
  }

  void add_convolution(warp::TilePacker& packer) const {
    add_biases(packer);
    for (size_t file = 0; file < layer.side; ++file) {
      for (size_t input = 0; input < layer.inputs; input += 16) {
        for (size_t rank = 0; rank < layer.side; ++rank)
          add_tiles(packer, rank * layer.side + file, input);
      }
    }
  }

  const FoldedLayer& layer;
  size_t first, end;
};

void add_excitation(warp::TilePacker& packer, const FoldedResnet::Block& block, size_t first) {
  const FoldedLayer& squeeze = block.squeeze;
  if (squeeze.outputs == 0) return;
  const size_t width = squeeze.inputs;
  const LayerPart gates(block.excite, first, width);
  const LayerPart shifts(block.excite, width + first);
  gates.add_biases(packer);
  shifts.add_biases(packer);
  for (size_t unit = 0; unit < squeeze.outputs; unit += 16) {
    packer.add_by_lane(
        [&](size_t quad, size_t, size_t i) { return squeeze.biases[unit + 2 * quad + i % 2]; });
    for (size_t input = 0; input < width; input += 16) {
      packer.add_left([&](size_t row, size_t column) {
        return squeeze.weights[(unit + row % 8 * 2 + row / 8) * width + input + column];
      });
    }
    gates.add_tiles(packer, 0, unit);
    shifts.add_tiles(packer, 0, unit);
  }
}

FoldedLayer stacked(FoldedLayer upper, const FoldedLayer& lower) {
  upper.outputs += lower.outputs;
  upper.weights.insert(upper.weights.end(), lower.weights.begin(), lower.weights.end());
  upper.biases.insert(upper.biases.end(), lower.biases.begin(), lower.biases.end());
  return upper;
}

}  // namespace

std::vector<float> tower_weights(const FoldedResnet& network, size_t width, bool convolves_policy) {
  const FoldedLayer values = stacked(network.value.conv, network.moves_left.conv);
  FoldedLayer logits = convolves_policy ? network.policy_out : FoldedLayer();
  logits.biases.assign(logits.outputs, 0);  // they are added in fp32, at the end
  warp::TilePacker packer;
  for (size_t first = 0; first < width; first += kPartWidth) {
    const auto add = [&](const FoldedLayer& layer) {
      for (size_t pass = 0; pass < layer.outputs; pass += width)
        LayerPart(layer, pass + first).add_convolution(packer);
    };
    add(network.stem);
    for (const FoldedResnet::Block& block : network.blocks) {
      add(block.conv1);
      add(block.conv2);
      add_excitation(packer, block, first);
    }
    add(values);
    if (convolves_policy) add(network.policy_conv);
    add(logits);
    packer.add_zeros(kernels::kTilesAhead);  // the kernel reads ahead
  }
  return packer.values();
}

std::vector<float> finishing_weights(const FoldedResnet::Block& block) {
  warp::TilePacker packer;
  for (size_t first = 0; first < block.conv2.outputs; first += kPartWidth) {
    LayerPart(block.conv2, first).add_biases(packer);
    add_excitation(packer, block, first);
  }
  return packer.values();
}

}  // namespace shahmat
