#pragma once

#include "base/report/json.h"
#include "nn/network.h"

namespace shahmat {

// Figures by name. With no parts named, those of all.
Json run_benchmarks(const std::vector<std::string>& parts, const Network& network);

}  // namespace shahmat
