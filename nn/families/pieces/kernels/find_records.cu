#include "nn/families/pieces/kernels/find_records.h"
#include "nn/kernels/gpu_threads.h"

template void shahmat::kernels::launch_on_gpu(const pieces::kernels::FindRecords&, uint32_t);
