#pragma once

#include <map>
#include <string>
#include <string_view>

namespace shahmat {

// What follows an EPD line's position: each opcode's operands, without their quotes.
std::map<std::string, std::string> epd_operations(std::string_view line);

}  // namespace shahmat
