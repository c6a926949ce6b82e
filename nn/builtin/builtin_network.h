#pragma once

#include "nn/network.h"

namespace shahmat {

// nets/builtin.net, which is compiled into the program.
Network builtin_network();

}  // namespace shahmat
