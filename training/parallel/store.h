#pragma once

#include <chrono>
#include <memory>

#include "training/parallel/store_message.h"

namespace shahmat {

// The ranks' keys and values, over a connection to rank 0's StoreServer, which copies share. A call
// that waits holds up the connection's other users. Calls throw Error if it is lost.
class Store {
 public:
  using Bytes = std::vector<uint8_t>;
  // A lost rank is the watchdog's business, and waiting for games may take days.
  static constexpr std::chrono::hours kTimeToWait{24 * 365};

  explicit Store(Descriptor connection);

  void set(const std::string& key, const Bytes& value) const;
  // These two wait for the key, and throw Error if it does not come in time.
  Bytes get(const std::string& key, std::chrono::milliseconds timeout = kTimeToWait) const;
  void wait(const std::string& key, std::chrono::milliseconds timeout = kTimeToWait) const;
  bool has(const std::string& key) const;
  // Returns the sum.
  int64_t add(const std::string& key, int64_t number) const;
  bool remove(const std::string& key) const;
  int64_t size() const;

 private:
  struct Line;

  StoreMessage ask(const StoreMessage& request) const;
  StoreMessage ask_until(const StoreMessage& request) const;

  std::shared_ptr<Line> line_;
};

}  // namespace shahmat
