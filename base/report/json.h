#pragma once

#include <nlohmann/json.hpp>

namespace shahmat {

using Json = nlohmann::ordered_json;

// Text that is not UTF-8, such as some paths, is replaced rather than refused.
inline std::string to_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace shahmat
