#pragma once

#include "base/report/json.h"
#include "nn/network/network.h"

namespace shahmat {

// Figures by name. With no parts named, those of all but `cache` and `beside`, which take minutes.
Json run_benchmarks(const std::vector<std::string>& parts, const Network& network);

}  // namespace shahmat
