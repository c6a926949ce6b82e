#pragma once

#include "base/report/json.h"

namespace shahmat::cli {

// What `status` prints, from what `status --json` does.
void print_status(const Json& state);

}  // namespace shahmat::cli
