#include "nn/families/pieces/kernels/attention.h"
#include "nn/families/pieces/kernels/normalise.h"
#include "nn/kernels/gpu_threads.h"

namespace shahmat::kernels {

SHAHMAT_IN_EACH_TYPE(pieces::kernels::Attend)
SHAHMAT_IN_EACH_TYPE(pieces::kernels::BackToQueries)
SHAHMAT_IN_EACH_TYPE(pieces::kernels::BackToKeys)
SHAHMAT_IN_EACH_TYPE(pieces::kernels::Normalise)
SHAHMAT_IN_EACH_TYPE(pieces::kernels::BackThroughNorm)

}  // namespace shahmat::kernels
