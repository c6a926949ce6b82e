#pragma once

#include "base/files.h"
#include "base/report/observer.h"

namespace shahmat {

// Passes everything on, and adds the notes and every ten seconds' progress to the file.
Observer logging_to(const fs::path& file, const Observer& observer);

}  // namespace shahmat
