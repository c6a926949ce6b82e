#include "nn/families/resnet/kernels/finish_block.h"
#include "nn/families/resnet/kernels/tower.h"
#include "nn/kernels/gpu_launch.h"

namespace shahmat::warp {

template void launch_on_gpu(const kernels::Tower<kernels::kPartWidth>&);
template void launch_on_gpu(const kernels::Tower<kernels::kWidestTower>&);
template void launch_on_gpu(const kernels::FinishBlock&);

}  // namespace shahmat::warp
