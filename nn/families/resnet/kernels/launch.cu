#include "nn/families/resnet/kernels/kernels.h"
#include "nn/kernels/gpu_threads.h"

namespace shahmat::kernels {

SHAHMAT_IN_EACH_TYPE(ExpandPlanes)
SHAHMAT_IN_EACH_TYPE(FinishLayer)
SHAHMAT_IN_EACH_TYPE(FinishOutputs)

}  // namespace shahmat::kernels
