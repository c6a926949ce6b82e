#pragma once

#include <optional>

#include "base/files.h"

namespace shahmat {

// Turns UTF-16 that has a byte order mark into UTF-8, and lets other text through as it is.
// Throws InputError if the start is not text.
ByteSource text_source(ByteSource bytes);

// Lines that end in LF, CRLF or CR, from a stream of any length. It waits for no more input than
// the line asked for.
class LineReader {
 public:
  LineReader(ByteSource source, size_t longest_line)
      : source_(std::move(source)), longest_line_(longest_line) {}

  // Without its end, and good until the next call. Throws InputError, with the line's number, as
  // soon as it is longer than allowed; the next call then gives the line after it.
  std::optional<std::string_view> next();
  // The text from the start of the last line on: `size` bytes, or fewer at the end. It replaces
  // what next() gave.
  std::string_view look_ahead(size_t size);
  // Of the last line, from 1.
  uint64_t number() const { return number_; }
  // Whether that line is why next() threw.
  bool was_too_long() const { return in_long_line_; }

 private:
  bool fill();
  void skip_line();

  ByteSource source_;
  size_t longest_line_;
  std::string buffer_;
  size_t line_ = 0, unread_ = 0, filled_ = 0;  // places in the buffer
  bool after_return_ = false, in_long_line_ = false, ended_ = false;
  uint64_t number_ = 0;
};

}  // namespace shahmat
