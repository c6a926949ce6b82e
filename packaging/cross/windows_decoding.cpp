// In place of base/decoding.cpp, since Windows has no iconv. The engine reads no UTF-16 files.
#ifdef _WIN32
#include <windows.h>

#include "base/decoding.h"

namespace shahmat {

std::string as_utf8(std::string_view text) {
  const int size = static_cast<int>(text.size());
  if (size == 0 ||
      MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text.data(), size, nullptr, 0) > 0)
    return std::string(text);
  std::wstring wide(text.size(), L'\0');
  MultiByteToWideChar(1252, 0, text.data(), size, wide.data(), size);
  return fs::path(wide).string();
}

}  // namespace shahmat
#endif
