#pragma once

#include "cluster/cluster_config.h"

namespace shahmat {

// A table of what each role's jobs ask for together, and of their sum.
std::string totals_table(const ClusterConfig& config);

}  // namespace shahmat
