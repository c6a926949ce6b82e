#pragma once

#include "nn/family.h"

namespace shahmat {

// The weights of a user's torch.nn.Module, on any of our encodings. Only Python runs them.
const Family& module_family();

}  // namespace shahmat
