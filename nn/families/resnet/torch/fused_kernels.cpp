#include "nn/families/resnet/torch/fused_kernels.h"

#include <ATen/ATen.h>
#include <c10/core/DeviceGuard.h>

#include "nn/encoding/lc0_policy.h"
#include "nn/families/resnet/kernels/fused.h"
#include "nn/kernels/tile_packer.h"
#include "nn/torch/address.h"

namespace shahmat {
namespace {

uint32_t tiles_of(int channels) { return (channels + 15) / 16; }

kernels::Activations activations_in(const at::Tensor& tensor) {
  return {address<warp::Words>(tensor), static_cast<uint32_t>(tensor.size(3) / 8)};
}

uint32_t words_of_a_part(const at::Tensor& weights, uint32_t parts) {
  return weights.nbytes() / sizeof(warp::Words) / parts;
}

template <uint32_t Width>
void launch_tower(const Architecture& shape, const at::Tensor& weights, const InputTensors& inputs,
                  const TowerOutputs& outputs) {
  using Tower = kernels::Tower<Width>;
  warp::launch(Tower{.bitboards = address<uint64_t>(inputs.positions),
                     .move_starts = address<uint32_t>(inputs.move_starts),
                     .weights = address<warp::Words>(weights),
                     .words_of_a_part = words_of_a_part(weights, Tower::kParts),
                     .positions = static_cast<uint32_t>(inputs.size()),
                     .blocks = static_cast<uint32_t>(shape["blocks"]),
                     .input_tiles = tiles_of(shape["width"]),
                     .se_tiles = tiles_of(shape["se_width"]),
                     .mish = has_mish(shape),
                     .convolves_policy = convolves_policy(shape),
                     .policy = activations_in(outputs.policy),
                     .value = activations_in(outputs.value),
                     .moves_left = activations_in(outputs.moves_left)},
               weights.is_cuda());
}

}  // namespace

size_t tower_width(const Architecture& shape) {
  return warp::padded_width(shape["width"], {kernels::kPartWidth, kernels::kWidestTower});
}

bool convolves_policy(const Architecture& shape) {
  return !has_attention_policy(shape) && shape["policy_channels"] == 0;
}

TowerOutputs run_tower(const Architecture& shape, const at::Tensor& weights,
                       const InputTensors& inputs) {
  const c10::DeviceGuard guard(weights.device());
  const auto with = [&](int channels) {
    return at::empty({inputs.size(), 8, 8, 16 * tiles_of(channels)}, weights.options());
  };
  TowerOutputs outputs{with(convolves_policy(shape) ? kPolicyPlanes : shape["width"]),
                       with(shape["value_channels"]), with(shape["moves_left_channels"])};
  if (tower_width(shape) == kernels::kPartWidth) {
    launch_tower<kernels::kPartWidth>(shape, weights, inputs, outputs);
  } else {
    launch_tower<kernels::kWidestTower>(shape, weights, inputs, outputs);
  }
  return outputs;
}

void finish_block(const Architecture& shape, const at::Tensor& weights, const at::Tensor& sums,
                  const at::Tensor& skip) {
  const c10::DeviceGuard guard(weights.device());
  const uint32_t parts = (shape["width"] + kernels::kPartWidth - 1) / kernels::kPartWidth;
  warp::launch(kernels::FinishBlock{.sums = activations_in(sums),
                                    .skip = address<warp::Words>(skip),
                                    .weights = address<warp::Words>(weights),
                                    .words_of_a_part = words_of_a_part(weights, parts),
                                    .positions = static_cast<uint32_t>(sums.size(0)),
                                    .parts = parts,
                                    .se_tiles = tiles_of(shape["se_width"]),
                                    .mish = has_mish(shape)},
               weights.is_cuda());
}

}  // namespace shahmat
