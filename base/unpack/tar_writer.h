#pragma once

#include <string>
#include <string_view>

// Writes tar archives, a piece at a time.
namespace shahmat {

// An archive is its members, then the end. A name has under 100 bytes.
std::string tar_member(const std::string& name, std::string_view content);
std::string tar_end();

}  // namespace shahmat
