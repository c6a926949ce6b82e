#pragma once

#include "base/files.h"

namespace shahmat {

// A hidden name in `directory`, which tells other processes whether this one still lives.
fs::path temporary_path_in(const fs::path& directory);

// Removes the files of such names whose writers have died: at once if they ran on this host, and
// otherwise when untouched for a day. Others may be writing to the directory meanwhile.
void remove_abandoned_files(const fs::path& directory);

}  // namespace shahmat
