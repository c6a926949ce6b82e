#include "base/archive/tar.h"

#include <cstdint>
#include <iomanip>

#include "base/text.h"

namespace shahmat {
namespace {

constexpr size_t kTarBlock = 512;
// Places in a header.
constexpr size_t kMode = 100, kSize = 124, kTime = 136, kChecksum = 148, kType = 156, kMagic = 257;

uint64_t checksum_of(std::string_view block) {
  uint64_t sum = 0;
  for (size_t i = 0; i < kTarBlock; ++i)
    sum += i >= kChecksum && i < kType ? ' ' : static_cast<uint8_t>(block[i]);
  return sum;
}

size_t padding_after(uint64_t size) { return (kTarBlock - size % kTarBlock) % kTarBlock; }

}  // namespace

std::string tar_member(std::string_view name, std::string_view content) {
  std::string header(kTarBlock, '\0');
  const auto put = [&](size_t place, std::string_view text) {
    text.copy(&header[place], text.size());
  };
  const auto octal = [](uint64_t number, int digits) {
    return concat(std::oct, std::setfill('0'), std::setw(digits), number);
  };
  put(0, name.substr(0, kMode - 1));
  put(kMode, octal(0644, 7));
  put(kSize, octal(content.size(), 11));
  put(kTime, octal(0, 11));
  put(kType, "0");
  put(kMagic, "ustar");
  put(kMagic + 6, "00");
  put(kChecksum, octal(checksum_of(header), 7));
  return concat(header, content, std::string(padding_after(content.size()), '\0'));
}

std::string tar_end() {
  std::string blocks(2 * kTarBlock, '\0');
  return blocks;
}

}  // namespace shahmat
