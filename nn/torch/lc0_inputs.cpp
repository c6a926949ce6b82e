#include "nn/torch/lc0_inputs.h"

#include <ATen/ATen.h>

#include <bit>

#include "nn/encoding/lc0_planes.h"

namespace shahmat {

at::Tensor input_planes(const InputTensors& inputs, at::ScalarType type) {
  static_assert(std::endian::native == std::endian::little, "a bitboard's bytes are its ranks");
  const at::Tensor ranks = inputs["planes"].view(at::kByte).unflatten(1, {kInputPlanes, 8});
  const at::Tensor files = at::arange(8, ranks.options()).unsqueeze(1);
  const at::Tensor planes =
      ranks.mT().contiguous().unsqueeze(2).bitwise_right_shift(files).bitwise_and_(1).to(type);
  planes.select(3, kClockPlane).mul_(inputs["clock"].to(at::kFloat).unsqueeze(2) / kClockScale);
  return planes;
}

at::Tensor legal_logits(const at::Tensor& rows, const at::Tensor& places,
                        const InputTensors& inputs) {
  const at::Tensor legal = places.take(inputs["policy_output"].squeeze(2).to(at::kLong));
  return rows.gather(1, legal).to(at::kFloat).masked_fill(inputs.is_padding(), kNoMoveLogit);
}

}  // namespace shahmat
