#pragma once

#include <optional>
#include <string>

#include "base/files.h"

namespace shahmat {

// If the folder's disk has little more room than `needed` bytes: that, and what to do, in words.
std::optional<std::string> shortage_of_space(const fs::path& folder, uint64_t needed = 0);

}  // namespace shahmat
