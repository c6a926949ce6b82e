#include "training/libtorch/libtorch_backend.h"

namespace shahmat {

const Backend& backend() { return libtorch_backend(); }
const TrainingBackend& training_backend() { return libtorch_training_backend(); }

}  // namespace shahmat
