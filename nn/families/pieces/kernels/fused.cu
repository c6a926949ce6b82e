#include "nn/families/pieces/kernels/warp_attention.h"
#include "nn/families/pieces/kernels/whole_network.h"
#include "nn/kernels/gpu_launch.h"

namespace shahmat::warp {

template void launch_on_gpu(const pieces::kernels::WholeNetwork<pieces::kernels::kNarrowest>&);
template void launch_on_gpu(const pieces::kernels::WholeNetwork<pieces::kernels::kWidest>&);
template void launch_on_gpu(const pieces::kernels::WarpAttention&);
template void launch_on_gpu(const pieces::kernels::BackThroughWarpAttention&);

}  // namespace shahmat::warp
