#pragma once

#include <string>

#include "base/text.h"
#include "nn/network.h"

namespace shahmat {

constexpr std::string_view kBuiltinNetwork = "builtin", kSmallBuiltinNetwork = "builtin-small";
constexpr const char* kNetworkHelp =
    "A network file (ours or Lc0's), a run directory (its newest), builtin or builtin-small";

constexpr bool is_builtin(std::string_view name) {
  return name == kBuiltinNetwork || name == kSmallBuiltinNetwork;
}

// A file, a run directory's newest whole network, or a built-in one. Throws InputError.
Network open_network(const std::string& name, const Notify& notify);

}  // namespace shahmat
