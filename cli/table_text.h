#pragma once

#include "base/report/json.h"

namespace shahmat::cli {

// What `match` prints for more than two players, from what `--json` does.
void print_crosstable(const Json& table);

}  // namespace shahmat::cli
