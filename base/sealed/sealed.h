#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace shahmat {

// Protobuf's own limit on a message.
constexpr uint64_t kMaxSealedBytes = (uint64_t{2} << 30) - 1;

// Wraps a payload with its kind, its format's version and a checksum.
std::string seal(std::string_view kind, uint32_t version, std::string payload);

// Throws InputError for other or damaged data, and NewerFormatError past `newest_version`.
std::string unseal(std::string_view kind, uint32_t newest_version, std::string_view bytes);

// Appends another sealed file to one.
void attach(std::string& sealed, std::string_view file);
// Leaves the first one in `bytes`, and returns those attached to it.
std::vector<std::string_view> detach_all(std::string_view& bytes);

}  // namespace shahmat
