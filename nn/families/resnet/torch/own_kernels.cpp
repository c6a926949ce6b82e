#include "nn/families/resnet/torch/own_kernels.h"

#include <ATen/ATen.h>

#include "nn/encoding/lc0_planes.h"
#include "nn/families/resnet/kernels/kernels.h"
#include "nn/network.h"
#include "nn/torch/launch_like.h"

namespace shahmat {

static_assert(sizeof(PackedPlanes) == 8 * kernels::kWordsPerPosition);
static_assert(kernels::kPlanes == kInputPlanes && kernels::kPlaneOfClock == kClockPlane &&
              kernels::kClockDivisor == kClockScale);

at::Tensor expand_planes(const at::Tensor& packed, at::ScalarType type) {
  at::Tensor planes = at::empty({packed.size(0), 8, 8, kInputPlanes}, packed.options().dtype(type));
  launch_like(planes, planes.numel() / kernels::kPack, [&]<typename T>(T) {
    return kernels::ExpandPlanes<T>{address<uint64_t>(packed), address<kernels::Pack<T>>(planes)};
  });
  return planes;
}

void finish_layer(const at::Tensor& sums, const at::Tensor& biases, bool mish,
                  const at::Tensor& excitation, const at::Tensor& skip) {
  launch_like(sums, sums.numel() / kernels::kPack, [&]<typename T>(T) {
    using Pack = kernels::Pack<T>;
    return kernels::FinishLayer<T>{address<Pack>(sums),
                                   address<Pack>(biases),
                                   address<Pack>(excitation),
                                   address<Pack>(skip),
                                   static_cast<uint32_t>(biases.numel() / kernels::kPack),
                                   mish};
  });
}

void finish_outputs(const OutputSums& policy, const OutputSums& wdl, const OutputSums& moves_left,
                    const at::Tensor& places, const InputTensors& inputs, const at::Tensor& values,
                    const at::Tensor& priors) {
  const int64_t positions = wdl.sums.size(0);
  launch_like(wdl.sums, positions, [&]<typename T>(T) {
    const auto logits = [&](const OutputSums& layer) {
      return kernels::Logits<T>{address<T>(layer.sums), address<T>(layer.biases),
                                static_cast<uint32_t>(layer.sums.numel() / positions),
                                static_cast<uint32_t>(layer.biases.numel())};
    };
    return kernels::FinishOutputs<T>{logits(policy),
                                     logits(wdl),
                                     logits(moves_left),
                                     address<int16_t>(places),
                                     address<uint32_t>(inputs.move_starts),
                                     address<uint16_t>(inputs.moves),
                                     kPliesPerUnit,
                                     address<float>(values),
                                     address<float>(priors)};
  });
}

}  // namespace shahmat
