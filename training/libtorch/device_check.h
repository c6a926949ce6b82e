#pragma once

#include "nn/host/network_host.h"

namespace shahmat {

// The checks that a default run makes at its start, each reported. False if the device has no path
// that is right.
bool check_device(const Compute& compute, Device device, const Notify& say);

}  // namespace shahmat
