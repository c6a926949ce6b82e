#pragma once

#include <string>
#include <string_view>

namespace shahmat::web {

// Padding and line ends may be there or not. Throws InputError for any other stray character.
std::string from_base64(std::string_view text);

}  // namespace shahmat::web
