#pragma once

#include "nn/network.h"
#include "python/core/arrays.h"

namespace shahmat::python {

// Needs the GIL. Copies a list of arrays.
TensorValues values_of(nb::handle arrays);

}  // namespace shahmat::python
