#pragma once

#include "nn/family.h"

namespace shahmat {

// Those that CMakeLists.txt names with shahmat_family(), in its order; `module`; and then any that
// a program has added by register_family().
std::vector<const Family*>& families();

// Null if there is none.
const Family* find_family(std::string_view name);

}  // namespace shahmat
