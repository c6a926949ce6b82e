#pragma once

#include <cerrno>
#include <stdexcept>
#include <system_error>

#include "base/text.h"

namespace shahmat {

// Something failed through no fault of the input: exit status 1.
class Error : public std::runtime_error {
 public:
  template <typename... Parts>
  explicit Error(std::string_view first, const Parts&... rest)
      : std::runtime_error(concat(first, rest...)) {}
};

// Wrong usage or bad input: exit status 2.
class InputError : public Error {
 public:
  using Error::Error;
};

// A device's memory has run out, and nothing was changed: a smaller batch may do.
class OutOfDeviceMemory : public Error {
 public:
  using Error::Error;
};

// A whole file from a later release. It is not an InputError, so that nothing takes it for a
// damaged file and passes over it.
class NewerFormatError : public Error {
 public:
  explicit NewerFormatError(std::string_view how) : Error("a later release wrote this: ", how) {}
  NewerFormatError(std::string_view kind, unsigned version, unsigned newest)
      : NewerFormatError(concat("its ", kind, " format is version ", version,
                                ", and this release reads up to ", newest)) {}
  NewerFormatError(std::string_view place, const NewerFormatError& cause)
      : Error(place, ": ", cause.what()) {}
};

inline std::string describe_errno(int code = errno) {
  return std::generic_category().message(code);
}

// Runs `action`, putting `place` (a file, a line) before the message of any InputError.
template <typename Action>
auto naming(std::string_view place, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError(place, ": ", error.what());
  } catch (const NewerFormatError& error) {
    throw NewerFormatError(place, error);
  }
}

}  // namespace shahmat
