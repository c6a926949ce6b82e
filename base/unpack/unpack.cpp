#include "base/unpack/unpack.h"

#include <zstd.h>
#include <zstd_errors.h>

#include <memory>

#include "base/archive/gzip.h"
#include "base/error.h"

namespace shahmat {
namespace {

constexpr size_t kChunk = 1 << 17;

// pzstd, which packs lichess's dumps, begins with a skippable frame.
bool is_zstd(std::string_view start) {
  return start == "\x28\xB5\x2F\xFD" ||
         (start.ends_with("\x2A\x4D\x18") && (start[0] & 0xF0) == 0x50);
}

class ZstdReader {
 public:
  explicit ZstdReader(ByteSource source) : source_(std::move(source)) {
    if (!context_) throw Error("zstd could not start");
  }

  size_t read(char* buffer, size_t size) {
    ZSTD_outBuffer output{buffer, size, 0};
    while (output.pos == 0) {
      if (input_.pos == input_.size) {
        packed_ = read_up_to(source_, kChunk);
        if (packed_.empty() && between_frames_) return 0;
        input_ = {packed_.data(), packed_.size(), 0};
      }
      const size_t status = ZSTD_decompressStream(context_.get(), &output, &input_);
      if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge) {
        throw InputError(
            "its zstd window is past the limit of 128 MB; pipe it through zstd -dc --long=31");
      }
      if (ZSTD_isError(status) != 0)
        throw InputError("its zstd data is damaged (", ZSTD_getErrorName(status), ")");
      between_frames_ = status == 0;
      if (packed_.empty() && output.pos == 0 && !between_frames_)
        throw InputError("its zstd data is cut short");
    }
    return output.pos;
  }

 private:
  ByteSource source_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::string packed_;
  ZSTD_inBuffer input_{};
  bool between_frames_ = false;
};

}  // namespace

ByteSource unpacked(ByteSource source) {
  const std::string start = read_up_to(source, 4);
  source = prefixed_source(start, std::move(source));
  if (!is_zstd(start)) return gunzipped(std::move(source));
  return std::bind_front(&ZstdReader::read, std::make_shared<ZstdReader>(std::move(source)));
}

}  // namespace shahmat
