#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "base/files.h"

// Bytes to UTF-8, by the C library's iconv.
namespace shahmat {

inline bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

// What is not UTF-8 is taken for Windows-1252, which includes Latin-1, the encoding of the PGN
// standard.
std::string as_utf8(std::string_view text);

// From UTF-16 that begins with its byte order mark.
ByteSource utf16_as_utf8(ByteSource source);

}  // namespace shahmat
