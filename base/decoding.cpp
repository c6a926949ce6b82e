#include "base/decoding.h"

#include <algorithm>
#include <memory>

#include "base/error.h"

// In a conda environment <iconv.h> is GNU libiconv's, which would have to be linked, and is LGPL.
extern "C" {
void* iconv_open(const char* to, const char* from);
size_t iconv(void* converter, char** in, size_t* in_left, char** out, size_t* out_left);
int iconv_close(void* converter);
}

namespace shahmat {
namespace {

constexpr std::string_view kReplacement = "\uFFFD";

class Converter {
 public:
  struct Result {
    std::string text;
    size_t cut_short;  // the bytes at the end that only begin a character
    bool replaced;     // whether any bytes were no character, and became U+FFFD
  };

  Converter(const char* from, size_t unit_bytes, const char* to)
      : handle_(iconv_open(to, from)), unit_bytes_(unit_bytes) {
    if (reinterpret_cast<intptr_t>(handle_) == -1)
      throw Error("this system's iconv cannot convert ", from, " to ", to);
  }
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter() { iconv_close(handle_); }

  Result convert(std::string_view bytes) {
    Result result{std::string(3 * bytes.size(), '\0'), bytes.size(), false};
    char* in = const_cast<char*>(bytes.data());
    char* out = result.text.data();
    size_t room = result.text.size();
    while (iconv(handle_, &in, &result.cut_short, &out, &room) == SIZE_MAX && errno == EILSEQ) {
      result.replaced = true;
      out = std::ranges::copy(kReplacement, out).out;
      room -= kReplacement.size();
      in += unit_bytes_;
      result.cut_short -= unit_bytes_;
    }
    result.text.resize(result.text.size() - room);
    return result;
  }

 private:
  void* handle_;
  size_t unit_bytes_;
};

}  // namespace

std::string as_utf8(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  // To UTF-16, since glibc lets numbers beyond Unicode pass from UTF-8 to itself.
  thread_local Converter from_utf8("UTF-8", 1, "UTF-16LE");
  if (const auto tried = from_utf8.convert(text); !tried.replaced && tried.cut_short == 0)
    return std::string(text);
  thread_local Converter from_windows("CP1252", 1, "UTF-8");
  return from_windows.convert(text).text;
}

ByteSource utf16_as_utf8(ByteSource source) {
  return [source = std::move(source), converter = std::make_shared<Converter>("UTF-16", 2, "UTF-8"),
          bytes = std::string(), text = prefixed_source("")](char* buffer, size_t size) mutable {
    while (true) {
      if (const size_t count = text(buffer, size); count > 0) return count;
      const std::string more = read_up_to(source, 1 << 16);
      if (more.empty()) return size_t{0};
      Converter::Result result = converter->convert(bytes += more);
      bytes.erase(0, bytes.size() - result.cut_short);
      text = prefixed_source(std::move(result.text));
    }
  };
}

}  // namespace shahmat
