#pragma once

#include <string>

#include "base/text.h"
#include "nn/network.h"

namespace shahmat {

constexpr std::string_view kBuiltinNetwork = "builtin";

// A file, a run directory's newest whole network, or `builtin`. Throws InputError.
Network open_network(const std::string& name, const Notify& notify);

}  // namespace shahmat
