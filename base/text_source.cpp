#include "base/text_source.h"

#include <algorithm>

#include "base/decoding.h"
#include "base/error.h"

namespace shahmat {
namespace {

constexpr size_t kChunk = 1 << 16;
constexpr size_t kTelltaleBytes = 512;

// Some programs write a string's closing NUL at the end of each line.
bool looks_binary(std::string_view start) {
  return std::ranges::any_of(split_lines(start), [](std::string_view line) {
    return line.find('\0') != std::string_view::npos && line.find('\0') + 1 < line.size();
  });
}

// In short blocks, so that text with only one kind of line end is not searched far for the other.
size_t find_line_end(std::string_view text, size_t from) {
  constexpr size_t kBlock = 512;
  for (; from < text.size(); from += kBlock) {
    const std::string_view block = text.substr(from, kBlock);
    const size_t feed = block.find('\n');
    const size_t end = std::min(feed, block.substr(0, feed).find('\r'));
    if (end != std::string_view::npos) return from + end;
  }
  return text.size();
}

}  // namespace

ByteSource text_source(ByteSource bytes) {
  // What has come so far, since whoever writes to a pipe may be waiting for an answer.
  std::string start(kTelltaleBytes, '\0');
  start.resize(bytes(start.data(), start.size()));
  if (start.size() == 1) start += read_up_to(bytes, 1);
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    bytes = utf16_as_utf8(prefixed_source(start, bytes));
    start = read_up_to(bytes, kTelltaleBytes);
  }
  if (looks_binary(start)) throw InputError("not a text file; if it is packed, unpack it first");
  return prefixed_source(std::move(start), std::move(bytes));
}

// Adds to the buffer, dropping what lies before the last line. Returns false at the end.
bool LineReader::fill() {
  if (ended_) return false;
  if (buffer_.size() - filled_ < kChunk) {
    buffer_.erase(0, line_);
    filled_ -= line_;
    unread_ -= std::exchange(line_, 0);
    buffer_.resize(2 * (filled_ + kChunk));
  }
  const size_t count = source_(&buffer_[filled_], kChunk);
  filled_ += count;
  ended_ = count == 0;
  return !ended_;
}

void LineReader::skip_line() {
  do {
    line_ = unread_ = find_line_end(std::string_view(buffer_).substr(0, filled_), unread_);
  } while (unread_ == filled_ && fill());
  if (unread_ < filled_) after_return_ = buffer_[unread_++] == '\r';
}

std::optional<std::string_view> LineReader::next() {
  if (std::exchange(in_long_line_, false)) skip_line();
  line_ = unread_;
  if (unread_ == filled_ && !fill()) return std::nullopt;
  if (std::exchange(after_return_, false) && buffer_[unread_] == '\n') {
    ++unread_;
    return next();
  }
  ++number_;
  for (size_t length = 0;;) {
    const std::string_view text = std::string_view(buffer_).substr(line_, filled_ - line_);
    length = find_line_end(text, length);
    if (length > longest_line_) {
      in_long_line_ = true;
      throw InputError("line ", number_, ": longer than the limit of ", longest_line_ >> 20, " MB");
    }
    const bool has_end = length < text.size();
    if (!has_end && fill()) continue;
    after_return_ = has_end && buffer_[line_ + length] == '\r';
    unread_ = line_ + length + (has_end ? 1 : 0);
    return std::string_view(buffer_).substr(line_, length);
  }
}

std::string_view LineReader::look_ahead(size_t size) {
  while (filled_ - line_ < size && fill()) {
  }
  return std::string_view(buffer_).substr(line_, std::min(size, filled_ - line_));
}

}  // namespace shahmat
