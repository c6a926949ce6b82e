#pragma once

#include "nn/network.h"

namespace shahmat {

// The files of nets/, which are compiled into the program.
Network builtin_network();
// Ratings are measured against this one, so it never changes.
Network small_builtin_network();

}  // namespace shahmat
