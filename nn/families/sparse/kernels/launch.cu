#include "nn/families/sparse/kernels/rows.h"
#include "nn/kernels/gpu_threads.h"

namespace shahmat::kernels {

SHAHMAT_IN_EACH_TYPE(SumRows)
SHAHMAT_IN_EACH_TYPE(SpreadRows)

}  // namespace shahmat::kernels
