#pragma once

#include <string>
#include <string_view>

namespace shahmat {

constexpr size_t kSecretLetters = 32;

// 128 bits from the system, in hexadecimal.
std::string new_secret();

// Takes as long wherever they differ.
bool is_same_secret(std::string_view a, std::string_view b);

}  // namespace shahmat
