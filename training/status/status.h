#pragma once

#include "base/report/json.h"
#include "rundir/layout/run_directory.h"

namespace shahmat {

// What `status --json` prints. Throws InputError if there is no such run.
Json read_status(const RunDirectory& run);

}  // namespace shahmat
