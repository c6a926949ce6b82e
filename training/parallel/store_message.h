#pragma once

#include <optional>

#include "base/files.h"

namespace shahmat {

// A request to the ranks' store, or its answer.
struct StoreMessage {
  enum class Kind : uint8_t { Set, Get, Add, Delete, Wait, Count, Answer };

  // Both fail if the connection is lost.
  bool send_to(const Descriptor& socket) const;
  static std::optional<StoreMessage> receive_from(const Descriptor& socket);

  Kind kind = Kind::Answer;
  std::string key{};
  // What is added, or the milliseconds to wait for the key. In an answer: the sum, the count, or
  // whether the key was there.
  int64_t number = 0;
  std::vector<uint8_t> value{};
};

}  // namespace shahmat
